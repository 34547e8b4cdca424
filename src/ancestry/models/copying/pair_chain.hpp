#pragma once

#include <cstddef>

#include "ancestry/models/admixture.hpp"
#include "ancestry/models/copying/group.hpp"
#include "ancestry/models/copying/likelihoods.hpp"
#include "ancestry/models/copying/regularization.hpp"
#include "ancestry/models/copying/unadmixed.hpp"
#include "ancestry/models/copying/windows.hpp"
#include "util/lanes.hpp"

namespace imputiq::ancestry::copying {

/// Parameters of the Markov chain over a sample's ordered ancestry pair.
struct PairRates {
    Admixture admixture;
    double switch_errors_per_cm = 0;  ///< for samples with input phase
    Regularization regularization;
    std::vector<float> unadmixed;  ///< from `fit_unadmixed_weights`, or empty
};

/// Posterior expectations from which the rates are fitted.
struct PairCounts {
    SufficientStatistics all_samples;
    SufficientStatistics admixed;  ///< weighted by each sample's posterior of being admixed
    double switch_errors = 0;      ///< observable ones, between two distinct ancestries
    double informative_cm = 0;     ///< length over which a switch error is observable

    void add(const PairCounts& other);
};

struct PairPosteriors {
    std::size_t ancestry_count = 0;
    LaneVector<Floats> pairs;        ///< [(window * ancestries + first) * ancestries + second]
    LaneVector<Floats> changes;      ///< expected ancestry changes just before each window
    UnadmixedPaths unadmixed_paths;  ///< without the unadmixed mixture component
    PairCounts counts;

    [[nodiscard]] const Floats& at(std::size_t window, std::size_t first,
                                   std::size_t second) const {
        return pairs[(window * ancestry_count + first) * ancestry_count + second];
    }
};

/// Forward-backward over ordered ancestry pairs, in which a switch error swaps the pair.
[[nodiscard]] PairPosteriors compute_pair_posteriors(const PatternGroup& group,
                                                     const CopyingLikelihoods& likelihoods,
                                                     const MarkerWindows& windows,
                                                     const PairRates& rates);

}  // namespace imputiq::ancestry::copying
