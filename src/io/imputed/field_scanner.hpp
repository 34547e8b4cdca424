#pragma once

#include <algorithm>
#include <bit>
#include <functional>
#include <string_view>
#include <vector>

#include "genome/imputed_record.hpp"
#include "util/simd.hpp"

namespace imputiq {

/// The encoding of the sample fields of one text line.
struct FieldLayout {
    char separator = '\t';
    int columns_per_sample = 1;

    /// Not 0, and equal for two lines only if `parse` reads the same text the same way.
    std::uint64_t encoding_id = 1;

    std::function<Posterior(std::string_view field)> parse;
};

/// Returns the samples of `text` that are not REF/REF with probability 1. Imputed files have few
/// distinct fields, so each thread caches parsed fields, and runs of REF/REF are only compared.
/// `text` must be padded as by RecordChunks.
std::vector<SamplePosterior> scan_fields(std::string_view text, std::size_t sample_count,
                                         const FieldLayout& layout);

/// The number of bytes from `text`, up to `end`, that equal the byte `period` before them. Reads up
/// to 63 bytes beyond `end`.
inline std::size_t count_repeated_bytes(const char* text, const char* end, std::size_t period) {
    for (const char* cursor = text; cursor < end; cursor += 64) {
        std::uint64_t equal_mask = 0;
#pragma GCC unroll 4
        for (std::size_t offset = 0; offset < 64; offset += sizeof(Bytes16)) {
            const auto current_bytes = load_unaligned<Bytes16>(cursor + offset);
            equal_mask |= std::uint64_t{compare_bytes(
                              current_bytes, load_unaligned<Bytes16>(cursor + offset - period))}
                          << offset;
        }
        if (~equal_mask != 0) return std::min(cursor + std::countr_one(equal_mask), end) - text;
    }
    return std::max(text, end) - text;
}

/// A thread-local buffer of at least `sample_count` entries.
SamplePosterior* get_posterior_buffer(std::size_t sample_count);

}  // namespace imputiq
