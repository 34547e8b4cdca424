#include "io/table/table_reader.hpp"

#include <csv.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "util/text.hpp"

namespace imputiq {
namespace {

using TableFields = std::vector<std::string>;

void split_quoted_line(std::string_view line, char separator, TableFields& fields) {
    fields.clear();
    csv_parser parser{};
    csv_init(&parser, 0);
    csv_set_delim(&parser, static_cast<unsigned char>(separator));
    const auto add_field = [](void* text, std::size_t size, void* output) {
        static_cast<TableFields*>(output)->emplace_back(
            trim({static_cast<const char*>(text), size}));
    };
    csv_parse(&parser, line.data(), line.size(), add_field, nullptr, &fields);
    csv_fini(&parser, add_field, nullptr, &fields);
    csv_free(&parser);
    if (separator == ' ') std::erase(fields, "");
}

/// Overwrites `fields` in place, to avoid an allocation for each row.
void split_plain_line(std::string_view line, char separator, std::size_t max_field_count,
                      TableFields& fields) {
    std::size_t field_count = 0;
    while (!line.empty() && field_count < max_field_count) {
        const std::string_view field = trim(take_until(line, separator));
        if (separator == ' ' && field.empty()) continue;
        if (field_count == fields.size()) fields.emplace_back();
        fields[field_count++] = field;
    }
    fields.resize(field_count);
}

void split_line(std::string& line, char separator, std::size_t max_field_count,
                TableFields& fields) {
    // Manually typed tables mix tabs and spaces.
    if (separator == '\t' && !line.contains('\t')) separator = ' ';
    if (separator == ' ') std::ranges::replace(line, '\t', ' ');
    if (line.contains('"')) {
        split_quoted_line(line, separator, fields);
    } else {
        split_plain_line(line, separator, max_field_count, fields);
    }
    while (!fields.empty() && fields.back().empty()) fields.pop_back();
}

bool has_unquoted(std::string_view line, std::string_view characters) {
    for (; !line.empty(); take_until(line, '"')) {
        if (take_until(line, '"').find_first_of(characters) != std::string_view::npos) return true;
    }
    return false;
}

/// The separator that most lines have, the earlier on a tie; '\n' for a single column.
char choose_separator(const std::vector<TableRow>& rows) {
    const auto is_comment_row = [](const TableRow& row) { return row.text.starts_with('#'); };
    const bool header_only = std::ranges::all_of(rows, is_comment_row);
    const auto is_data = [&](const TableRow& row) { return header_only || !is_comment_row(row); };
    const auto data_row_count = std::ranges::count_if(rows, is_data);
    const auto count_lines_with = [&](std::string_view characters) {
        return std::ranges::count_if(rows, [&](const TableRow& row) {
            return is_data(row) && has_unquoted(trim(row.text), characters);
        });
    };
    // The threshold is half, because half of a short table's lines can be its title.
    for (const char* separator : {"\t", ";", ",", " \t"}) {
        if (data_row_count > 0 && 2 * count_lines_with(separator) >= data_row_count)
            return *separator;
    }
    return '\n';
}

}  // namespace

std::string normalize_column_name(std::string_view field) {
    std::string key = to_lower(field);
    std::erase_if(key, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
    return key;
}

std::optional<std::size_t> TableRow::find_column(
    std::initializer_list<std::string_view> names) const {
    for (const std::string_view name : names) {
        for (std::size_t column = 0; column < fields.size(); ++column) {
            if (normalize_column_name(fields[column]) == name) return column;
        }
    }
    return std::nullopt;
}

TableReader::TableReader(InputFile file, std::size_t max_field_count)
    : file_(std::move(file)), max_field_count_(max_field_count) {
    if (file_.peek().contains('\0')) {
        throw InputError(
            path() + ": the file is not UTF-8 text",
            "Save it as CSV or tab-separated text in UTF-8, not UTF-16 or a workbook.");
    }
    constexpr std::size_t preview_rows = 400;
    constexpr std::size_t preview_bytes = std::size_t{8} << 20;
    std::size_t bytes = 0;
    for (std::string line;
         preview_.size() < preview_rows && bytes < preview_bytes && read_line(line);
         bytes += line.size()) {
        preview_.push_back({line_number_, {}, line});
    }
    separator_ = choose_separator(preview_);
    for (TableRow& row : preview_) split_line(row.text, separator_, max_field_count_, row.fields);
    std::erase_if(preview_, [](const TableRow& row) { return row.fields.empty(); });
    if (preview_.empty()) throw InputError(path() + ": the file has no rows", "Check its content.");

    std::map<std::size_t, std::size_t> row_count_by_size{{preview_.back().size(), 0}};
    for (const TableRow& row : preview_) row_count_by_size[row.size()] += row.is_comment() ? 0 : 1;
    modal_field_count_ = preview_.back().size();
    for (const auto& [size, rows] : row_count_by_size) {
        if (rows > row_count_by_size[modal_field_count_]) modal_field_count_ = size;
    }
}

bool TableReader::read_line(std::string& line) {
    do {
        // Spreadsheets on a Mac can end lines in CR alone.
        if (unread_offset_ >= unread_.size()) {
            if (!file_.read_line(unread_)) return false;
            unread_offset_ = 0;
        }
        line.assign(unread_, unread_offset_, unread_.find('\r', unread_offset_) - unread_offset_);
        unread_offset_ += line.size() + 1;
        ++line_number_;
    } while (line.find_first_not_of(" \t,;\"") == std::string::npos || line.starts_with("##"));
    return true;
}

bool TableReader::next(TableRow& row) {
    if (preview_index_ < preview_.size()) {
        row = preview_[preview_index_++];
        return true;
    }
    while (read_line(row.text)) {
        row.line = line_number_;
        split_line(row.text, separator_, max_field_count_, row.fields);
        if (!row.fields.empty()) return true;
    }
    return false;
}

std::optional<std::int64_t> TableReader::try_parse_integer(std::string_view field) {
    if (const auto value = parse_integer(field)) return value;
    // A spreadsheet's "1.23E+08" has lost digits, so a capital E is rejected.
    const double value = parse_real(field).value_or(NAN);
    if (field.contains('E') || !(std::abs(value) < 1e15) || value != std::floor(value) ||
        field.ends_with(".000")) {
        return std::nullopt;
    }
    return static_cast<std::int64_t>(value);
}

std::optional<double> TableReader::try_parse_real(std::string_view field) const {
    std::string text(field);
    if (separator_ != ',') std::ranges::replace(text, ',', '.');
    const auto value = parse_real(text);
    return value && std::isfinite(*value) ? value : std::nullopt;
}

std::int64_t TableReader::require_integer(const TableRow& row, std::size_t column,
                                          std::string_view value_name) const {
    if (const auto value = try_parse_integer(row[column])) return *value;
    throw make_error(row, std::string(value_name) + " " + quote(row[column]) + " is not an integer",
                     "Write it in plain digits, with no separators or exponent.");
}

double TableReader::require_real(const TableRow& row, std::size_t column,
                                 std::string_view value_name) const {
    if (const auto value = try_parse_real(row[column])) return *value;
    throw make_error(row, std::string(value_name) + " " + quote(row[column]) + " is not a number",
                     "Write it in plain digits, with a decimal point.");
}

std::string TableReader::require_chromosome(const TableRow& row, std::size_t column) const {
    const std::string_view field = row[column];
    if (const auto number = try_parse_integer(field)) return std::to_string(*number);
    const bool is_name = std::ranges::all_of(field, [](char c) { return c > ' ' && c <= '~'; });
    if (is_name && !field.starts_with('#')) return std::string(field);
    throw make_error(row, quote(field) + " is not the name of a chromosome",
                     "Write it as the genotype file does.");
}

InputError TableReader::make_error(const TableRow& row, const std::string& error_message,
                                   const std::string& remedy) const {
    return {path() + ": line " + std::to_string(row.line) + ": " + error_message, remedy};
}

}  // namespace imputiq
