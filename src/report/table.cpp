#include "report/table.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "util/text.hpp"

namespace imputiq::report {

double ReportValue::to_number() const {
    if (const auto* count = std::get_if<std::int64_t>(&value)) return static_cast<double>(*count);
    const auto* real = std::get_if<double>(&value);
    return real != nullptr ? *real : NAN;
}

std::string ReportValue::to_text() const {
    if (const auto* count = std::get_if<std::int64_t>(&value)) return std::to_string(*count);
    const auto* string_value = std::get_if<std::string>(&value);
    return string_value != nullptr ? *string_value : format_number(to_number());
}

const ReportValue& ReportTable::get_field(const ReportRow& row, std::string_view column) const {
    static const ReportValue absent(NAN);
    const auto match = std::ranges::find(columns, column);
    return match == columns.end() ? absent : row[static_cast<std::size_t>(match - columns.begin())];
}

double ReportTable::get_number(const ReportRow& row, std::string_view column) const {
    return get_field(row, column).to_number();
}

std::string ReportTable::get_text(const ReportRow& row, std::string_view column) const {
    return get_field(row, column).to_text();
}

ReportTable ReportTable::select_rows(std::string_view column, std::string_view value) const {
    const auto is_selected = [&](const ReportRow& row) { return get_text(row, column) == value; };
    return {columns, {std::from_range, rows | std::views::filter(is_selected)}};
}

double ReportTable::sum_column(std::string_view column, std::string_view weight_column) const {
    return std::ranges::fold_left(rows, 0.0, [&](double sum, const ReportRow& row) {
        return sum + get_number(row, column) *
                         (weight_column.empty() ? 1 : get_number(row, weight_column));
    });
}

std::string ReportTable::to_tsv() const {
    std::string tsv;
    const auto append_line = [&](const ReportRow& row) {
        for (const ReportValue& field : row) {
            std::string escaped = field.to_text();
            std::ranges::replace_if(
                escaped,
                [](char character) {
                    return character == '\t' || character == '\n' || character == '\r';
                },
                ' ');
            const std::size_t start = escaped.find_first_not_of(' ');
            if (std::holds_alternative<std::string>(field.value) && start != std::string::npos &&
                std::string_view("=+-@\"").contains(escaped[start])) {
                tsv += '\'';
            }
            tsv += escaped + '\t';
        }
        tsv.back() = '\n';
    };
    append_line(ReportRow(columns.begin(), columns.end()));
    std::ranges::for_each(rows, append_line);
    return tsv;
}

const ReportTable& get_table_or_empty(const ReportTables& tables, std::string_view name) {
    static const ReportTable empty;
    const auto match = tables.find(name);
    return match == tables.end() ? empty : match->second;
}

}  // namespace imputiq::report
