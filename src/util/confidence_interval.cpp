#include "util/confidence_interval.hpp"

#include <boost/math/distributions/students_t.hpp>

#include <cmath>
#include <numeric>

namespace imputiq {

double compute_bootstrap_variance(std::span<const double> replicates) {
    if (replicates.size() < 2) return NAN;
    const auto count = static_cast<double>(replicates.size());
    const double mean = std::accumulate(replicates.begin(), replicates.end(), 0.0) / count;
    double sum_of_squares = 0;
    for (const double value : replicates) sum_of_squares += (value - mean) * (value - mean);
    return sum_of_squares / (count - 1);
}

double compute_jackknife_variance(std::span<const double> replicates) {
    const auto count = static_cast<double>(replicates.size());
    return compute_bootstrap_variance(replicates) * (count - 1) * (count - 1) / count;
}

double compute_interval_margin(double variance, std::size_t unit_count,
                               std::size_t comparison_count) {
    if (unit_count < 2) return NAN;
    const boost::math::students_t distribution(static_cast<double>(unit_count - 1));
    return std::sqrt(variance) *
           quantile(distribution, 1 - 0.025 / static_cast<double>(comparison_count));
}

}  // namespace imputiq
