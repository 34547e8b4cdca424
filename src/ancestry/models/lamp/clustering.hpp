#pragma once

#include <cstddef>
#include <vector>

#include "ancestry/models/allele_counts.hpp"

namespace imputiq::ancestry {

/// The genotype variance along the estimated split between two ancestries in a short window,
/// divided by the largest variance along a direction that the calls do not explain. EM splits any
/// cohort, but a split due to noise or relatedness scores about 1.
[[nodiscard]] double compute_split_strength(const std::vector<LabeledBatch>& window,
                                            std::size_t ancestry_count, std::size_t first_ancestry,
                                            std::size_t second_ancestry);

/// Initial ancestry pairs in a short window, without panels. On the leading principal components,
/// samples with one ancestry are vertices of a simplex, and samples with two are edge midpoints.
[[nodiscard]] std::vector<AncestryPair> cluster_samples(const std::vector<SampleBatch>& window,
                                                        std::size_t ancestry_count);

}  // namespace imputiq::ancestry
