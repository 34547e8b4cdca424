#pragma once

#include <vector>

#include "ancestry/models/model.hpp"

namespace imputiq::ancestry {

/// For each pair of ancestries (1 and 0, 2 and 0, 2 and 1, ...), the median split strength of the
/// cohort's calls over evenly spaced windows. NaN where the rarer ancestry has a panel.
[[nodiscard]] std::vector<double> compute_split_strengths(const ModelInput& model_input,
                                                          const std::vector<Tracts>& haplotypes);

/// Whether `fst` and, for a learned ancestry, `split_strength` reach their thresholds.
[[nodiscard]] bool is_distinguishable(double fst, double split_strength, bool either_sampled);

}  // namespace imputiq::ancestry
