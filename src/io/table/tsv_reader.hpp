#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/stream/input_file.hpp"
#include "util/text.hpp"

namespace imputiq {

inline constexpr const char* tsv_remedy =
    "Give the table as imputiq wrote it, with tabs, and NA for no value.";

/// The columns of a table that imputiq wrote, and the parser of its rows. Fields are verbatim:
/// quotes and spaces are part of a value. TableReader reads the tables that users write.
class TsvSchema {
public:
    /// Reads the header, which can start with '#' and follow one comment line. With
    /// `normalize_names`, names are compared as TableRow::find_column compares them.
    explicit TsvSchema(InputFile& file, bool normalize_names = false);

    [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }
    [[nodiscard]] std::size_t header_line_count() const { return header_line_count_; }

    [[nodiscard]] std::optional<std::size_t> find_column(std::string_view name) const;
    /// Throws InputError if the header has no such column.
    [[nodiscard]] std::size_t require_column(std::string_view name) const;
    [[nodiscard]] auto require_columns(const auto&... names) const {
        return std::array{require_column(names)...};
    }

    /// Calls `visit(column, field)` in order. Throws unless `line` has one field for each column.
    void for_each_field(std::string_view line, auto visit) const {
        std::size_t count = 0;
        for (std::string_view remaining = line; !remaining.empty(); ++count) {
            const std::string_view field = take_until(remaining, '\t');
            if (count < columns_.size()) visit(count, field);
        }
        if (line.ends_with('\t') && ++count == columns_.size()) visit(count - 1, "");
        if (count != columns_.size()) throw_field_count_mismatch(count);
    }

    /// NaN for NA. Throws, naming `column`, if `field` is not a number below 1e15 in magnitude.
    [[nodiscard]] double parse_number(std::string_view field, std::size_t column) const;

private:
    [[noreturn]] void throw_field_count_mismatch(std::size_t field_count) const;

    std::string path_;
    bool normalize_names_;
    std::vector<std::string> columns_;
    std::size_t header_line_count_ = 1;
};

/// Reads such a table on one thread. SiteTable reads per-variant tables in parallel.
class TsvReader {
public:
    explicit TsvReader(const std::string& path) : file_(path), schema_(file_) {}

    [[nodiscard]] const TsvSchema& schema() const { return schema_; }

    /// Calls `visit(fields)` for each non-empty row; an InputError gets the path and line number.
    void for_each_row(const std::function<void(std::span<const std::string_view>)>& visit);

private:
    InputFile file_;
    TsvSchema schema_;
};

}  // namespace imputiq
