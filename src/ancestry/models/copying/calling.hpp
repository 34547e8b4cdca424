#pragma once

#include "ancestry/models/copying/calibration.hpp"
#include "ancestry/models/copying/donors.hpp"
#include "ancestry/models/copying/group.hpp"
#include "ancestry/models/copying/pair_chain.hpp"
#include "ancestry/models/copying/windows.hpp"
#include "ancestry/models/model.hpp"

namespace imputiq::ancestry::copying {

/// Labels the haplotype windows whose ancestry posterior is high enough for use as donors.
[[nodiscard]] DonorLabels label_confident_windows(const PatternGroup& group,
                                                  const PairPosteriors& posteriors);

/// Calls the most probable unordered pair in each window and writes the group's tracts to `result`,
/// with the posteriors if `result.posteriors` is allocated. Pairs are oriented by the input phase
/// or, without it, to minimize the number of ancestry changes.
void call_tracts(const PatternGroup& group, const PairPosteriors& posteriors,
                 const MarkerWindows& windows, const PosteriorCalibration& calibration,
                 BatchAncestry& result);

}  // namespace imputiq::ancestry::copying
