#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "ancestry/models/copying/donors.hpp"
#include "ancestry/models/copying/group.hpp"
#include "ancestry/models/copying/windows.hpp"
#include "util/lanes.hpp"

namespace imputiq::ancestry::copying {

/// [window * ancestry_count + k]: the likelihood of a haplotype's pattern under ancestry k,
/// conditional on the previous windows and divided by the maximum over ancestries.
using CopyingLikelihoods = LaneVector<FloatPair>;

/// The donor switch rate and the mismatch costs. Additional mismatches in a window cost less,
/// because one unmodeled donor switch explains all of them.
inline constexpr float donor_switches_per_cm = 7;
inline constexpr std::uint32_t first_mismatch_bits = 8;
inline constexpr std::uint32_t additional_mismatch_bits = 2;

/// Runs the Li-Stephens forward recursion once for each ancestry, over that ancestry's donors. A
/// sample's own haplotypes are excluded from its donors.
[[nodiscard]] CopyingLikelihoods compute_copying_likelihoods(const PatternGroup& group,
                                                             const Donors& donors,
                                                             const MarkerWindows& windows);

/// Likelihoods from allele frequencies, assuming independent markers within a window. `counts` is
/// [marker * ancestry_count + k].
[[nodiscard]] CopyingLikelihoods compute_frequency_likelihoods(
    const PatternGroup& group, const std::vector<AlleleCounts>& counts, std::size_t ancestry_count,
    const MarkerWindows& windows);

}  // namespace imputiq::ancestry::copying
