#pragma once

#include <algorithm>
#include <bit>
#include <optional>
#include <string_view>

#include "io/vcf/record_sites.hpp"
#include "util/simd.hpp"

namespace imputiq {

/// One VCF line, split into its fixed columns and the text of its samples.
struct VcfLine : RecordSites {
    explicit VcfLine(std::string_view line);

    /// The index of `key` in FORMAT.
    [[nodiscard]] std::optional<std::size_t> find_format_index(std::string_view key) const;

    /// The value of INFO `key` for the 0-based `alt_index`; NaN if it is absent or not a number.
    [[nodiscard]] float get_info_number(std::string_view key, std::size_t alt_index) const;

    /// INFO/END, which a float cannot hold exactly.
    [[nodiscard]] std::optional<std::int64_t> find_end() const;

    /// The text after "key=" in INFO; empty for a flag.
    [[nodiscard]] std::optional<std::string_view> find_info(std::string_view key) const;
    [[nodiscard]] bool has_info(std::string_view key) const { return find_info(key).has_value(); }
    [[nodiscard]] bool has_filter(std::string_view name) const;

    std::string_view filter;
    std::string_view info;
    std::string_view format;
    std::string_view samples;
};

/// Subfield `index` of one sample's colon-separated text; empty if it is omitted.
std::string_view get_sample_subfield(std::string_view field, std::size_t index);

/// The first `separator` at or after `text`, or `end`. Reads up to 15 bytes beyond `end`.
inline const char* find_separator(const char* text, const char* end, char separator) {
    for (; text < end; text += sizeof(Bytes16)) {
        const std::uint32_t match_mask =
            compare_bytes(load_unaligned<Bytes16>(text), Bytes16{} + separator);
        if (match_mask != 0) return std::min(end, text + std::countr_zero(match_mask));
    }
    return end;
}

[[noreturn]] void throw_sample_count_mismatch(std::size_t expected_count);

}  // namespace imputiq
