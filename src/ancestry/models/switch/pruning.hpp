#pragma once

#include <cstddef>
#include <vector>

#include "ancestry/models/allele_counts.hpp"
#include "ancestry/models/grid.hpp"

namespace imputiq::ancestry {

/// The ancestry informativeness (Fst) of each marker, from [marker][ancestry] counts. With counts
/// for fewer than two ancestries, p(1 - p) is used instead.
[[nodiscard]] std::vector<float> compute_informativeness(const std::vector<AlleleCounts>& counts,
                                                         std::size_t ancestry_count);

/// Greedy LD pruning in descending `priority`. LD is measured within ancestries, because admixture
/// LD is the signal and must be retained.
[[nodiscard]] MarkerGrid prune_markers(const std::vector<double>& cm,
                                       const std::vector<LabeledBatch>& samples,
                                       std::size_t ancestry_count,
                                       const std::vector<float>& priority);

}  // namespace imputiq::ancestry
