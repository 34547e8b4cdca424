#pragma once

#include <span>
#include <vector>

#include "ancestry/qc/missing_source.hpp"
#include "ancestry/qc/panel_residuals.hpp"

namespace imputiq::ancestry {

/// The marker ranges in which a haplotype of `sample` fits a source without a panel better than its
/// called ancestry. `moments` and `fst` are by ancestry, as estimate_missing_sources takes them.
[[nodiscard]] std::vector<MarkerRange> find_unassigned_segments(
    const SampleResiduals& sample, const ResidualScorer& scorer,
    std::span<const ShiftMoments> moments, std::span<const double> fst);

}  // namespace imputiq::ancestry
