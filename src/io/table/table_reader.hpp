#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/stream/input_file.hpp"
#include "util/error.hpp"

namespace imputiq {

/// One line of a table, without quotes, padding, or trailing empty fields.
struct TableRow {
    std::size_t line = 0;
    std::vector<std::string> fields;
    std::string text;  ///< The original line.

    /// Empty beyond the last field.
    [[nodiscard]] std::string_view operator[](std::size_t column) const {
        return column < fields.size() ? std::string_view(fields[column]) : std::string_view();
    }
    [[nodiscard]] std::size_t size() const { return fields.size(); }

    /// Starts with '#': a comment, or a header.
    [[nodiscard]] bool is_comment() const { return fields.front().starts_with('#'); }

    /// The column of the first of `names` that the row has. Names are lower-case alphanumeric, and
    /// fields are normalised likewise: "#Sample_ID" is "sampleid".
    [[nodiscard]] std::optional<std::size_t> find_column(
        std::initializer_list<std::string_view> names) const;
};

/// Lower-case letters and digits only.
std::string normalize_column_name(std::string_view field);

/// Streams a user-supplied table: gzipped or not; separated by tabs, commas, semicolons or spaces;
/// with quotes, CRLF or a byte-order mark. Blank rows and "##" lines are skipped. Titles and
/// headers are returned as rows, for the caller to identify in `preview`.
class TableReader {
public:
    /// Fields beyond `max_field_count` are not parsed.
    explicit TableReader(InputFile file, std::size_t max_field_count = 4096);
    explicit TableReader(const std::string& path) : TableReader(InputFile(path)) {}

    [[nodiscard]] const std::string& path() const { return file_.path(); }

    /// The first few hundred rows; `next` still starts with the first. Never empty.
    [[nodiscard]] const std::vector<TableRow>& preview() const { return preview_; }

    /// The most frequent field count in the preview. A title's count is lower, or unique.
    [[nodiscard]] std::size_t modal_field_count() const { return modal_field_count_; }

    bool next(TableRow& row);

    /// Whether spaces separate the row's fields, so that a value of several words may be split.
    [[nodiscard]] bool is_space_separated(const TableRow& row) const {
        return separator_ == ' ' || (separator_ == '\t' && !row.text.contains('\t'));
    }

    /// The field as a number, or empty. R's "1e+05" is an integer; a decimal comma is accepted
    /// unless commas separate the fields.
    static std::optional<std::int64_t> try_parse_integer(std::string_view field);
    [[nodiscard]] std::optional<double> try_parse_real(std::string_view field) const;

    /// As above, but throws an InputError that names `value_name`.
    [[nodiscard]] std::int64_t require_integer(const TableRow& row, std::size_t column,
                                               std::string_view value_name) const;
    [[nodiscard]] double require_real(const TableRow& row, std::size_t column,
                                      std::string_view value_name) const;

    /// The field as a chromosome name, where "20.0" is 20.
    [[nodiscard]] std::string require_chromosome(const TableRow& row, std::size_t column) const;

    /// An error that names the file and the line.
    [[nodiscard]] InputError make_error(const TableRow& row, const std::string& error_message,
                                        const std::string& remedy) const;

private:
    bool read_line(std::string& line);

    InputFile file_;
    std::size_t max_field_count_;
    char separator_ = '\t';
    std::size_t modal_field_count_ = 0;
    std::size_t line_number_ = 0;
    std::string unread_;
    std::size_t unread_offset_ = 0;
    std::vector<TableRow> preview_;
    std::size_t preview_index_ = 0;
};

}  // namespace imputiq
