#pragma once

#include <span>
#include <vector>

#include "util/lanes.hpp"

namespace imputiq::ancestry::copying {

/// The pair chain's path on which both haplotypes have one ancestry at every window.
struct UnadmixedPath {
    double prior = 0;
    Floats posterior{};  ///< 0 in lanes without a diploid sample
};
using UnadmixedPaths = LaneVector<UnadmixedPath>;  ///< one for each ancestry

/// Cohorts often contain more unadmixed samples than single-pulse admixture predicts. They bias the
/// generations downward, and their coincidental matches to other panels become tracts. This fits a
/// mixture of the pair chain and unadmixed components to `groups`, which contain `sample_count`
/// diploid samples. Returns each unadmixed path's added weight as a multiple of its prior, or an
/// empty vector if the chain alone fits.
[[nodiscard]] std::vector<float> fit_unadmixed_weights(std::span<const UnadmixedPaths> groups,
                                                       double sample_count);

/// Each sample's posterior of being admixed, given `weights`.
[[nodiscard, gnu::always_inline]] inline Floats compute_admixed_probability(
    const UnadmixedPaths& paths, const std::vector<float>& weights) {
    Floats total = broadcast(1);
    for (std::size_t k = 0; k < weights.size(); ++k) total += paths[k].posterior * weights[k];
    return 1 / total;
}

}  // namespace imputiq::ancestry::copying
