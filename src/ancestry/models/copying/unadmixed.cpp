#include "ancestry/models/copying/unadmixed.hpp"

#include <algorithm>
#include <numeric>

namespace imputiq::ancestry::copying {
namespace {

constexpr int mixture_iterations = 30;
// Also the initial weight, so that the chain is fitted only to samples with evidence of admixture.
constexpr float max_added_weight = 1e15;
// On a short chromosome many admixed samples have a single ancestry by chance, and a small excess
// of them is confounded with the generations since admixture.
constexpr float min_significant_weight = 3;
constexpr double min_unadmixed_count = 0.5;

std::vector<double> count_unadmixed(std::span<const UnadmixedPaths> groups,
                                    const std::vector<float>& weights) {
    std::vector<double> unadmixed(weights.size());
    for (const UnadmixedPaths& paths : groups) {
        const Floats admixed = compute_admixed_probability(paths, weights);
        for (std::size_t k = 0; k < weights.size(); ++k)
            unadmixed[k] += sum_of(paths[k].posterior * weights[k] * admixed);
    }
    return unadmixed;
}

}  // namespace

std::vector<float> fit_unadmixed_weights(std::span<const UnadmixedPaths> groups,
                                         double sample_count) {
    const std::size_t ancestry_count = groups.front().size();
    std::vector<float> weights(ancestry_count, max_added_weight);
    double excess_count = 0;
    for (int iteration = 0; iteration < mixture_iterations; ++iteration) {
        const std::vector<double> unadmixed = count_unadmixed(groups, weights);
        const double admixed =
            sample_count + 1 - std::accumulate(unadmixed.begin(), unadmixed.end(), 0.0);
        excess_count = 0;
        for (std::size_t k = 0; k < ancestry_count; ++k) {
            const double expected_count = admixed * groups.front()[k].prior;
            weights[k] = static_cast<float>(
                std::min<double>(unadmixed[k] / expected_count, max_added_weight));
            if (weights[k] > min_significant_weight) excess_count += unadmixed[k];
        }
    }
    return excess_count >= min_unadmixed_count ? weights : std::vector<float>{};
}

}  // namespace imputiq::ancestry::copying
