#include "io/imputed/field_scanner.hpp"

#include <array>

#include "io/vcf/vcf_line.hpp"
#include "util/bits.hpp"

namespace imputiq {
namespace {

constexpr std::size_t key_vectors = 3;
constexpr std::size_t key_bytes = key_vectors * sizeof(Bytes16);
constexpr int cache_index_bits = 14;

using FieldCacheKey = std::array<Bytes16, key_vectors>;

/// One cache line.
struct alignas(64) FieldCacheEntry {
    FieldCacheKey key{};
    Posterior posterior;
    std::uint32_t encoding_id = 0;
};

/// `key_bytes` of ones, then as many zeros: a load at an offset gives the mask of a key's prefix.
constexpr auto key_masks = [] {
    std::array<char, 2 * key_bytes> masks{};
    std::fill_n(masks.begin(), key_bytes, static_cast<char>(0xFF));
    return masks;
}();

FieldCacheKey load_key(const char* text) {
    return {load_unaligned<Bytes16>(text), load_unaligned<Bytes16>(text + 16),
            load_unaligned<Bytes16>(text + 32)};
}

/// One bit for each byte that is equal in the two.
std::uint64_t compare_key_bytes(const FieldCacheKey& left, const FieldCacheKey& right) {
    const auto compare_vector = [&](std::size_t index) {
        return std::uint64_t{compare_bytes(left[index], right[index])} << (16 * index);
    };
    return compare_vector(0) | compare_vector(1) | compare_vector(2);
}

std::size_t get_cache_slot(const FieldCacheKey& key, std::uint32_t encoding_id) {
    const auto words = std::bit_cast<std::array<std::uint64_t, 2 * key_vectors>>(key);
    const std::uint64_t low_hash = words[0] + 3 * words[2] + 5 * words[4] + encoding_id;
    const std::uint64_t high_hash = words[1] + 3 * words[3] + 5 * words[5];
    return (low_hash * 0x9e3779b97f4a7c15 + high_hash * 0xc2b2ae3d27d4eb4f) >>
           (64 - cache_index_bits);
}

/// Maps `encoding_id` to a 32-bit index that fits in a FieldCacheEntry.
std::uint32_t get_encoding_index(std::uint64_t encoding_id) {
    thread_local std::vector<std::uint64_t> known_encodings;
    auto match = std::ranges::find(known_encodings, encoding_id);
    if (match == known_encodings.end())
        match = known_encodings.insert(known_encodings.end(), encoding_id);
    return static_cast<std::uint32_t>(match - known_encodings.begin()) + 1;
}

struct ParsedField {
    std::size_t size;
    Posterior posterior;
};

[[gnu::noinline]] ParsedField parse_long_field(const char* cursor, const char* end,
                                               const FieldLayout& layout) {
    const char* field_end = find_separator(cursor, end, layout.separator);
    for (int column = 1; column < layout.columns_per_sample && field_end != end; ++column) {
        field_end = find_separator(field_end + 1, end, layout.separator);
    }
    return {static_cast<std::size_t>(field_end - cursor), layout.parse({cursor, field_end})};
}

template <int ColumnsPerSample>
ParsedField read_field(const char* cursor, const char* end, const FieldLayout& layout,
                       Bytes16 separators, std::uint32_t encoding_id, FieldCacheEntry* cache) {
    FieldCacheKey key = load_key(cursor);
    std::uint64_t separator_mask = compare_key_bytes(key, {separators, separators, separators});
    for (int column = 1; column < ColumnsPerSample; ++column) separator_mask &= separator_mask - 1;
    const auto size = std::min<std::size_t>(std::countr_zero(separator_mask), end - cursor);
    if (size >= key_bytes) return parse_long_field(cursor, end, layout);

    const FieldCacheKey mask = load_key(&key_masks[key_bytes - size]);
    key = {key[0] & mask[0], key[1] & mask[1], key[2] & mask[2]};
    FieldCacheEntry& cache_entry = cache[get_cache_slot(key, encoding_id)];
    const Bytes16 difference = (key[0] ^ cache_entry.key[0]) | (key[1] ^ cache_entry.key[1]) |
                               (key[2] ^ cache_entry.key[2]);
    if (compare_bytes(difference, Bytes16{}) != 0xFFFF || cache_entry.encoding_id != encoding_id)
        [[unlikely]] {
        cache_entry = {key, layout.parse({cursor, size}), encoding_id};
    }
    return {size, cache_entry.posterior};
}

template <int ColumnsPerSample>
SamplePosterior* scan_samples(std::string_view text, std::size_t sample_count,
                              const FieldLayout& layout, SamplePosterior* output) {
    thread_local std::vector<FieldCacheEntry> cache_table(std::size_t{1} << cache_index_bits);
    FieldCacheEntry* const cache = cache_table.data();
    const std::uint32_t encoding_id = get_encoding_index(layout.encoding_id);
    const Bytes16 separators = Bytes16{} + layout.separator;
    const char* cursor = text.data();
    const char* const end = cursor + text.size();
    std::uint32_t sample = 0;
    // The line's last REF/REF text with its separator. Testing it first resolves the unpredictable
    // branch without the latency of the cache lookup.
    FieldCacheKey reference{};
    std::uint32_t period = 0;
    std::uint64_t reference_bytes = ~std::uint64_t{0};
    while (sample < sample_count && cursor < end) {
        if ((~compare_key_bytes(load_key(cursor), reference) & reference_bytes) != 0) {
            const ParsedField field =
                read_field<ColumnsPerSample>(cursor, end, layout, separators, encoding_id, cache);
            if (!field.posterior.is_reference()) [[likely]] {
                *output++ = {sample++, field.posterior};
                cursor += field.size + 1;
                continue;
            }
            reference = load_key(cursor);
            period = static_cast<std::uint32_t>(field.size + 1);
            reference_bytes = get_valid_bits(0, period);
        }
        cursor += period;
        const auto repeat_count =
            static_cast<std::uint32_t>(count_repeated_bytes(cursor, end, period)) / period;
        cursor += std::size_t{repeat_count} * period;
        sample += 1 + repeat_count;
    }
    if (sample != sample_count || cursor <= end) throw_sample_count_mismatch(sample_count);
    return output;
}

}  // namespace

SamplePosterior* get_posterior_buffer(std::size_t sample_count) {
    thread_local std::vector<SamplePosterior> buffer;
    if (buffer.size() < sample_count) buffer.resize(sample_count);
    return buffer.data();
}

std::vector<SamplePosterior> scan_fields(std::string_view text, std::size_t sample_count,
                                         const FieldLayout& layout) {
    SamplePosterior* const start = get_posterior_buffer(sample_count);
    return {start, dispatch([&] {
                return layout.columns_per_sample == 1
                           ? scan_samples<1>(text, sample_count, layout, start)
                           : scan_samples<3>(text, sample_count, layout, start);
            })};
}

}  // namespace imputiq
