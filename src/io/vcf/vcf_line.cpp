#include "io/vcf/vcf_line.hpp"

#include <cmath>

#include "util/error.hpp"
#include "util/text.hpp"

namespace imputiq {

VcfLine::VcfLine(std::string_view line) {
    std::string_view remaining = line;
    chrom = take_until(remaining, '\t');
    const std::string_view pos_text = take_until(remaining, '\t');
    id = take_until(remaining, '\t');
    ref = take_until(remaining, '\t');
    std::string_view alt_text = take_until(remaining, '\t');
    take_until(remaining, '\t');
    filter = take_until(remaining, '\t');
    info = take_until(remaining, '\t');
    format = take_until(remaining, '\t');
    samples = remaining;
    pos = parse_integer(pos_text).value_or(-1);
    if (pos < 0 || chrom.empty() || ref.empty() || alt_text.empty() || info.empty()) {
        throw InputError("line " + quote(line) + " is not a VCF record",
                         "It needs CHROM, an integer POS, ID, REF, ALT, QUAL, FILTER and INFO, "
                         "with tabs between them.");
    }
    for (remaining = filter; !remaining.empty();)
        passes_filter &= !is_filter_failure(take_until(remaining, ';'));
    while (!alt_text.empty()) add_alt(take_until(alt_text, ','));
}

std::optional<std::size_t> VcfLine::find_format_index(std::string_view key) const {
    std::size_t index = 0;
    for (std::string_view remaining = format; !remaining.empty(); ++index) {
        if (take_until(remaining, ':') == key) return index;
    }
    return std::nullopt;
}

std::optional<std::string_view> VcfLine::find_info(std::string_view key) const {
    for (std::string_view remaining = info; !remaining.empty();) {
        std::string_view entry = take_until(remaining, ';');
        if (entry.starts_with(key) && take_until(entry, '=') == key) return entry;
    }
    return std::nullopt;
}

float VcfLine::get_info_number(std::string_view key, std::size_t alt_index) const {
    auto values = find_info(key);
    if (!values) return NAN;
    std::string_view value = take_until(*values, ',');
    for (; alt_index > 0 && !values->empty(); --alt_index) value = take_until(*values, ',');
    return static_cast<float>(parse_real(value).value_or(NAN));
}

std::optional<std::int64_t> VcfLine::find_end() const {
    return find_info("END").and_then(parse_integer);
}

bool VcfLine::has_filter(std::string_view name) const {
    for (std::string_view remaining = filter; !remaining.empty();) {
        if (take_until(remaining, ';') == name) return true;
    }
    return false;
}

std::string_view get_sample_subfield(std::string_view field, std::size_t index) {
    for (; index > 0; --index) take_until(field, ':');
    return take_until(field, ':');
}

void throw_sample_count_mismatch(std::size_t expected_count) {
    throw InputError(
        "the record does not have the " + std::to_string(expected_count) + " samples of the header",
        "Check that the file is complete, and not merged from different cohorts.");
}

}  // namespace imputiq
