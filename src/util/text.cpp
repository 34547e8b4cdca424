#include "util/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace imputiq {
namespace {

std::string shift_letters(std::string_view text, char from, char to) {
    std::string out(text);
    for (char& c : out) {
        if (c >= from && c < from + 26) c = static_cast<char>(c - from + to);
    }
    return out;
}

}  // namespace

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    const bool has_empty_last_field = text.empty() || text.back() == separator;
    while (!text.empty()) parts.push_back(take_until(text, separator));
    if (has_empty_last_field) parts.emplace_back();
    return parts;
}

std::string_view trim(std::string_view text) {
    const auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\r'; };
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    return text;
}

std::string to_lower(std::string_view text) { return shift_letters(text, 'A', 'a'); }
std::string to_upper(std::string_view text) { return shift_letters(text, 'a', 'A'); }

void append_number(std::string& out, double value) {
    if (std::isnan(value)) {
        out += "NA";
    } else if (value == 0 || value == 1) {
        out += value == 0 ? '0' : '1';
    } else {
        std::array<char, 32> digits{};
        out.append(
            digits.begin(),
            std::to_chars(digits.begin(), digits.end(), value, std::chars_format::general, 6).ptr);
    }
}

void append_integer(std::string& out, std::int64_t value) {
    std::array<char, 24> digits{};
    out.append(digits.begin(), std::to_chars(digits.begin(), digits.end(), value).ptr);
}

std::string format_number(double value) {
    std::string out;
    append_number(out, value);
    return out;
}

std::string quote(std::string_view text) {
    constexpr std::size_t max_length = 60;
    std::string sanitized(text.substr(0, max_length));
    std::ranges::replace_if(
        sanitized, [](char c) { return static_cast<unsigned char>(c) < ' '; }, ' ');
    return "'" + sanitized + (text.size() > max_length ? "...'" : "'");
}

std::string format_examples(std::span<const std::string> names) {
    constexpr std::size_t max_count = 3;
    std::string out =
        join_text(names | std::views::take(max_count) | std::views::transform(quote), ", ");
    if (names.size() > max_count)
        out += " and " + std::to_string(names.size() - max_count) + " more";
    return out.empty() ? "none" : out;
}

}  // namespace imputiq
