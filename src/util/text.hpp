#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace imputiq {

/// Removes the prefix of `rest` through the first `separator`, and returns it without `separator`.
inline std::string_view take_until(std::string_view& rest, char separator) {
    const std::size_t end = rest.find(separator);
    const std::string_view head = rest.substr(0, end);
    rest.remove_prefix(end == std::string_view::npos ? rest.size() : end + 1);
    return head;
}

std::vector<std::string_view> split(std::string_view text, char separator);
std::string join_text(std::ranges::input_range auto&& parts, std::string_view separator) {
    return std::ranges::to<std::string>(std::views::join_with(parts, separator));
}
std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);

/// Empty unless all of `text` is a number. Inline, because returning an optional causes a stall.
template <class Number>
std::optional<Number> parse_exact_number(std::string_view text) {
    Number value{};
    const char* end = text.data() + text.size();
    const auto result = std::from_chars(text.data(), end, value);
    if (result.ec != std::errc{} || result.ptr != end) return std::nullopt;
    return value;
}
inline std::optional<std::int64_t> parse_integer(std::string_view text) {
    return parse_exact_number<std::int64_t>(text);
}
inline std::optional<double> parse_real(std::string_view text) {
    return parse_exact_number<double>(text);
}

/// Appends a table field: six significant digits, or NA for NaN.
void append_number(std::string& out, double value);
void append_integer(std::string& out, std::int64_t value);
std::string format_number(double value);

/// Appends `fields` as one tab-separated line.
void append_row(std::string& out, const auto&... fields) {
    const auto append = [&out]<class Field>(const Field& field) {
        if constexpr (std::is_floating_point_v<Field>) {
            append_number(out, field);
        } else if constexpr (std::is_integral_v<Field>) {
            append_integer(out, static_cast<std::int64_t>(field));
        } else {
            out += field;
        }
        out += '\t';
    };
    (append(fields), ...);
    out.back() = '\n';
}

/// For messages: the text in quotes, shortened, with control characters replaced.
std::string quote(std::string_view text);

/// For messages: "'a', 'b', 'c' and 7 more".
std::string format_examples(std::span<const std::string> names);

}  // namespace imputiq
