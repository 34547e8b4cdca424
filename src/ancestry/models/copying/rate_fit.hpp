#pragma once

#include <span>

#include "ancestry/models/copying/pair_chain.hpp"

namespace imputiq::ancestry::copying {

/// EM over the pair chain, for `groups` and their `likelihoods` under `donors`. Estimates the
/// switch error rate, the unadmixed weights and the free admixture parameters.
void fit_pair_rates(PairRates& rates, std::span<const PatternGroup* const> groups,
                    std::span<const CopyingLikelihoods> likelihoods, const Donors& donors,
                    const MarkerWindows& windows);

}  // namespace imputiq::ancestry::copying
