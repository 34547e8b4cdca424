#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "ancestry/models/copying/donors.hpp"
#include "ancestry/models/copying/windows.hpp"
#include "ancestry/models/model.hpp"
#include "util/lanes.hpp"

namespace imputiq::ancestry::copying {

/// A finite panel often lacks a haplotype that another panel contains by chance. Raw copying
/// likelihoods would turn this sampling noise into short tracts, so they are regularized in two
/// ways.
struct Regularization {
    std::vector<float> error_probabilities;  ///< see `compute_error_probabilities`
    std::vector<float> shrinkage_weights;    ///< see `compute_shrinkage_weights`

    /// Converts one window's relative likelihoods to the pair chain's emissions.
    void regularize_likelihoods(std::size_t window, std::size_t ancestry_count,
                                const FloatPair* relative_likelihoods, FloatPair* emissions) const {
        std::fill_n(emissions, ancestry_count, FloatPair{});
        for (std::size_t source = 0; source < ancestry_count; ++source) {
            const float error_probability = error_probabilities[window * ancestry_count + source];
            const Floats first =
                relative_likelihoods[source].first * (1 - error_probability) + error_probability;
            const Floats second =
                relative_likelihoods[source].second * (1 - error_probability) + error_probability;
            for (std::size_t k = 0; k < ancestry_count; ++k) {
                emissions[k].first += first * shrinkage_weights[k * ancestry_count + source];
                emissions[k].second += second * shrinkage_weights[k * ancestry_count + source];
            }
        }
    }
};

/// [window * ancestry_count + k]: the probability that ancestry k has a haplotype absent from its
/// donors that matches as well as the best ancestry's. It bounds a window's evidence against k.
[[nodiscard]] std::vector<float> compute_error_probabilities(const Donors& donors,
                                                             const MarkerWindows& windows,
                                                             double generations);

/// [target * ancestry_count + source], with rows summing to 1. Likelihoods are averaged between
/// ancestries whose divergence is small relative to sampling noise. `counts` is [marker][ancestry].
[[nodiscard]] std::vector<float> compute_shrinkage_weights(const std::vector<AlleleCounts>& counts,
                                                           std::size_t ancestry_count);

}  // namespace imputiq::ancestry::copying
