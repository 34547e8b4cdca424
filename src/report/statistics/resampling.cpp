#include "report/statistics/resampling.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "report/table.hpp"
#include "util/confidence_interval.hpp"
#include "util/random.hpp"

namespace imputiq::report {

double Resampling::compute_margin(const ReplicateValues& estimate,
                                  std::size_t comparison_count) const {
    // A replicate with no variant of the class is NaN, and is skipped.
    std::vector<double> values(estimate.begin() + 1, estimate.end());
    std::erase_if(values, [](double value) { return std::isnan(value); });
    const double variance = unit == ResamplingUnit::samples ? compute_jackknife_variance(values)
                                                            : compute_bootstrap_variance(values);
    return compute_interval_margin(variance, unit_count, comparison_count);
}

std::vector<ReplicateValues> bootstrap_means(std::span<const BlockMean> means,
                                             std::size_t replicate_count, std::uint64_t seed) {
    std::vector<ReplicateValues> estimates(means.size());
    if (means.empty()) return estimates;
    std::vector<double> block_weights(means.front().sums.size(), 1);
    const auto compute_weighted_sum = [&](const std::vector<double>& values) {
        return std::inner_product(values.begin(), values.end(), block_weights.begin(), 0.0);
    };
    RandomGenerator random(seed);
    for (std::size_t replicate = 0; replicate <= replicate_count; ++replicate) {
        for (std::size_t i = 0; i < means.size(); ++i) {
            estimates[i].push_back(compute_fraction(compute_weighted_sum(means[i].sums),
                                                    compute_weighted_sum(means[i].counts)));
        }
        std::ranges::fill(block_weights, 0);
        for (std::size_t index = 0; index < block_weights.size(); ++index) {
            ++block_weights[random.sample_index(block_weights.size())];
        }
    }
    return estimates;
}

}  // namespace imputiq::report
