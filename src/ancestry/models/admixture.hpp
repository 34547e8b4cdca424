#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "ancestry/input/sample_batch.hpp"

namespace imputiq::ancestry {

/// Single-pulse admixture. Ancestry is resampled at a rate of (generations - 1) per Morgan.
struct Admixture {
    double generations = 8;
    std::vector<double> fractions;  ///< one for each ancestry; they sum to 1
    bool is_generations_fixed = false;
    bool is_fractions_fixed = false;
};

/// Additive posterior expectations over haplotypes, from which the admixture is estimated.
struct SufficientStatistics {
    std::vector<double> morgans;  ///< haplotype length in each ancestry
    double changes = 0;           ///< ancestry changes, excluding switch errors

    void add(const SufficientStatistics& other);
};

/// M-step: estimates the parameters that are not fixed. Returns whether they have converged.
bool update_admixture(Admixture& admixture, const SufficientStatistics& statistics);
bool update_fractions(Admixture& admixture, const SufficientStatistics& statistics);
bool update_generations(Admixture& admixture, const SufficientStatistics& statistics);

/// The value of `changes` for which `update_admixture` leaves `generations` unchanged.
[[nodiscard]] double compute_implied_changes(const Admixture& admixture,
                                             const SufficientStatistics& statistics);

/// Runs EM until convergence or `max_iterations`. Does nothing if all parameters are fixed.
void fit_admixture(Admixture& admixture,
                   const std::function<SufficientStatistics(const Admixture&)>& compute_statistics,
                   int max_iterations);

/// At most `max_batch_count` evenly spaced batch indices, for use as the training set.
[[nodiscard]] std::vector<std::size_t> select_training_batches(const SampleSource& samples,
                                                               std::size_t max_batch_count);

}  // namespace imputiq::ancestry
