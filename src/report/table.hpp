#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace imputiq::report {

/// An integer, a real number (NaN for NA) or a string.
struct ReportValue {
    // NOLINTBEGIN(google-explicit-constructor): rows are written as lists of plain values.
    ReportValue(std::integral auto count) : value(static_cast<std::int64_t>(count)) {}
    ReportValue(double real) : value(real) {}
    ReportValue(std::string string) : value(std::move(string)) {}
    ReportValue(std::string_view string) : value(std::string(string)) {}
    ReportValue(const char* string) : value(std::string(string)) {}
    // NOLINTEND(google-explicit-constructor)

    /// NaN for a string.
    [[nodiscard]] double to_number() const;

    /// The TSV representation.
    [[nodiscard]] std::string to_text() const;

    std::variant<std::int64_t, double, std::string> value;
};

using ReportRow = std::vector<ReportValue>;

/// An in-memory table, for the page and for TSV output.
struct ReportTable {
    std::vector<std::string> columns;
    std::vector<ReportRow> rows;

    /// NA if the table has no such column.
    [[nodiscard]] const ReportValue& get_field(const ReportRow& row, std::string_view column) const;
    [[nodiscard]] double get_number(const ReportRow& row, std::string_view column) const;
    [[nodiscard]] std::string get_text(const ReportRow& row, std::string_view column) const;

    /// The rows whose `column` has the text `value`.
    [[nodiscard]] ReportTable select_rows(std::string_view column, std::string_view value) const;

    /// The sum of `column` over the rows, each multiplied by `weight_column` if that is not empty.
    [[nodiscard]] double sum_column(std::string_view column,
                                    std::string_view weight_column = {}) const;

    /// A string that a spreadsheet would evaluate as a formula gets a leading apostrophe.
    [[nodiscard]] std::string to_tsv() const;
};

using ReportTables = std::map<std::string, ReportTable, std::less<>>;

/// The named table, or an empty one.
const ReportTable& get_table_or_empty(const ReportTables& tables, std::string_view name);

/// `numerator / denominator`, or NaN unless `denominator` is positive.
double compute_fraction(auto numerator, auto denominator) {
    return denominator > 0 ? static_cast<double>(numerator) / static_cast<double>(denominator)
                           : std::numeric_limits<double>::quiet_NaN();
}

}  // namespace imputiq::report
