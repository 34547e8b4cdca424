#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace imputiq::ancestry::simulation {

/// A population that mates at random. The same seed gives the same parents on every chromosome.
struct Pedigree {
    std::vector<std::uint32_t> founder_indices;  ///< for each individual of generation 0
    std::size_t generations = 0;
    std::size_t sample_count = 0;  ///< in the last generation
    std::uint64_t seed = 0;
};

/// A segment of one haplotype, inherited without recombination from one founder haplotype.
struct FounderSegment {
    double start_cm = 0;
    std::uint32_t source = 0;      ///< 2 * founder, or that + 1
    std::uint32_t generation = 0;  ///< of the crossover at its start; 0 for the first segment
};

/// The haplotypes of the last generation on [0, length_cm), with a mean of one crossover per Morgan
/// in each meiosis. `chromosome` only selects the random stream.
std::vector<std::vector<FounderSegment>> simulate_inheritance(const Pedigree& pedigree,
                                                              double length_cm,
                                                              std::size_t chromosome);

}  // namespace imputiq::ancestry::simulation
