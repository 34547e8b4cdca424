#pragma once

#include <bit>
#include <cstdint>

#include "genome/genotypes.hpp"

namespace imputiq::impute {

/// Counts a file's phased heterozygotes, to detect unphased calls that were written with "|".
struct PhaseCounts {
    std::int64_t ref_first = 0;  ///< 0|1.
    std::int64_t alt_first = 0;  ///< 1|0.

    void add_calls(const Genotypes& calls) {
        for (std::size_t word = 0; word < calls.word_count(); ++word) {
            const Word phased = (calls.first()[word] ^ calls.second()[word]) &
                                ~(calls.unphased()[word] | calls.haploid()[word]);
            ref_first += std::popcount(phased & calls.second()[word]);
            alt_first += std::popcount(phased & calls.first()[word]);
        }
    }

    /// Splitting a 1|2 call gives a few 1|0 calls even in such a file.
    [[nodiscard]] bool is_placeholder() const { return ref_first > 100 * (alt_first + 1); }
};

}  // namespace imputiq::impute
