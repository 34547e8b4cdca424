#pragma once

#include <cstddef>
#include <vector>

#include "ancestry/models/allele_counts.hpp"
#include "ancestry/models/switch/chain.hpp"

namespace imputiq::ancestry {

/// [marker][ancestry]: two-marker haplotype frequencies of each marker and its predecessor, by EM
/// over samples with the same ancestry at both. Pseudocounts shrink them toward linkage
/// equilibrium, with allele frequencies that include `prior` (which may be empty).
[[nodiscard]] std::vector<PairFrequencies> estimate_pair_frequencies(
    const std::vector<LabeledBatch>& samples, std::size_t ancestry_count,
    const std::vector<AlleleCounts>& prior);

}  // namespace imputiq::ancestry
