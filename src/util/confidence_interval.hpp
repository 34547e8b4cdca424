#pragma once

#include <cstddef>
#include <span>

namespace imputiq {

/// The variance of a statistic, from its delete-a-group jackknife replicates.
[[nodiscard]] double compute_jackknife_variance(std::span<const double> replicates);

/// The variance of a statistic, from its values in bootstrap samples.
[[nodiscard]] double compute_bootstrap_variance(std::span<const double> replicates);

/// Half the width of Student's 95% interval, Bonferroni-corrected for `comparison_count` estimates.
/// NaN if `unit_count`, the number of resampled units, is below 2.
[[nodiscard]] double compute_interval_margin(double variance, std::size_t unit_count,
                                             std::size_t comparison_count = 1);

}  // namespace imputiq
