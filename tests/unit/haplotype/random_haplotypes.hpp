#pragma once

#include "haplotype/haplotype_matrix.hpp"
#include "util/random.hpp"

namespace imputiq::haplotype {

/// Each allele is ALT with probability 1/4.
inline HaplotypeMatrix make_random_matrix(std::size_t haplotype_count, std::size_t block_count,
                                          RandomGenerator& random) {
    HaplotypeMatrix matrix(haplotype_count, block_count);
    for (std::size_t block = 0; block < block_count; ++block) {
        for (Block& alleles : matrix.row(block)) {
            const auto bits = random.engine()();
            alleles = static_cast<Block>(bits & (bits >> 32));
        }
    }
    return matrix;
}

}  // namespace imputiq::haplotype
