#include "ancestry/models/copying/rate_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "util/parallel.hpp"

namespace imputiq::ancestry::copying {
namespace {

constexpr int max_fitting_iterations = 25;
// On a short chromosome, fewer samples may all have a single ancestry by chance.
constexpr double min_samples_to_reject_admixture = 8;

/// Updates the switch error rate with a doubled EM step, because plain EM converges slowly. Returns
/// whether it has converged.
bool update_switch_error_rate(double& switch_errors_per_cm, const PairCounts& counts) {
    if (counts.informative_cm < 1) return true;
    const double step = counts.switch_errors / counts.informative_cm / switch_errors_per_cm;
    const double previous = switch_errors_per_cm;
    switch_errors_per_cm = std::clamp(previous * step * step, 1e-4, 10.0);
    return std::abs(switch_errors_per_cm - previous) < 0.05 * previous;
}

bool is_cohort_unadmixed(const PairCounts& counts, double sample_count) {
    const auto sum_morgans = [](const SufficientStatistics& statistics) {
        return std::accumulate(statistics.morgans.begin(), statistics.morgans.end(), 0.0);
    };
    return sample_count >= min_samples_to_reject_admixture &&
           sample_count * sum_morgans(counts.admixed) < 0.5 * sum_morgans(counts.all_samples);
}

}  // namespace

void fit_pair_rates(PairRates& rates, std::span<const PatternGroup* const> groups,
                    std::span<const CopyingLikelihoods> likelihoods, const Donors& donors,
                    const MarkerWindows& windows) {
    double diploid_count = 0;
    for (const PatternGroup* group : groups)
        diploid_count += static_cast<double>(group->count_diploids());
    std::vector<PairCounts> counts(groups.size());
    std::vector<UnadmixedPaths> unadmixed_paths(groups.size());
    for (int iteration = 0; iteration < max_fitting_iterations; ++iteration) {
        rates.regularization.error_probabilities =
            compute_error_probabilities(donors, windows, rates.admixture.generations);
        parallel_for_each(groups.size(), [&](std::size_t g) {
            PairPosteriors posteriors =
                compute_pair_posteriors(*groups[g], likelihoods[g], windows, rates);
            counts[g] = std::move(posteriors.counts);
            unadmixed_paths[g] = std::move(posteriors.unadmixed_paths);
        });
        PairCounts total;
        for (const PairCounts& part : counts) total.add(part);
        const bool switch_rate_converged =
            update_switch_error_rate(rates.switch_errors_per_cm, total);
        const auto previous =
            std::exchange(rates.unadmixed, fit_unadmixed_weights(unadmixed_paths, diploid_count));
        if (previous.empty() != rates.unadmixed.empty()) continue;
        // Fractions from admixed samples only would be biased toward one panel's spurious tracts.
        const bool fractions_converged = update_fractions(rates.admixture, total.all_samples);
        // Without true tracts, further EM iterations would fit noise as very old admixture.
        if (is_cohort_unadmixed(total, diploid_count)) return;
        const bool generations_converged = update_generations(rates.admixture, total.admixed);
        if (switch_rate_converged && fractions_converged && generations_converged) return;
    }
}

}  // namespace imputiq::ancestry::copying
