#include "ancestry/models/admixture.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace imputiq::ancestry {
namespace {

// A weak prior keeps single-sample estimates off the boundary; it is negligible for a cohort.
constexpr double prior_morgans_per_ancestry = 0.05;
constexpr double prior_exposure_morgans = 0.1;
constexpr double prior_changes = 0.7;
constexpr double min_generations = 1.5;
constexpr double max_generations = 1000;

double compute_exposure_morgans(const Admixture& admixture,
                                const SufficientStatistics& statistics) {
    double exposure = prior_exposure_morgans;
    // A recombination is observable only if the new ancestry differs from the previous one.
    for (std::size_t k = 0; k < statistics.morgans.size(); ++k)
        exposure += statistics.morgans[k] * (1 - admixture.fractions[k]);
    return exposure;
}

}  // namespace

void SufficientStatistics::add(const SufficientStatistics& other) {
    morgans.resize(std::max(morgans.size(), other.morgans.size()));
    for (std::size_t k = 0; k < other.morgans.size(); ++k) morgans[k] += other.morgans[k];
    changes += other.changes;
}

bool update_fractions(Admixture& admixture, const SufficientStatistics& statistics) {
    const auto& morgans = statistics.morgans;
    const double total = std::accumulate(morgans.begin(), morgans.end(), 0.0) +
                         prior_morgans_per_ancestry * static_cast<double>(morgans.size());
    bool converged = true;
    for (std::size_t k = 0; k < morgans.size() && !admixture.is_fractions_fixed; ++k) {
        const double fraction = (morgans[k] + prior_morgans_per_ancestry) / total;
        converged = converged && std::abs(fraction - admixture.fractions[k]) < 0.003;
        admixture.fractions[k] = fraction;
    }
    return converged;
}

bool update_generations(Admixture& admixture, const SufficientStatistics& statistics) {
    if (admixture.is_generations_fixed) return true;
    const double rate =
        (statistics.changes + prior_changes) / compute_exposure_morgans(admixture, statistics);
    const double previous = admixture.generations;
    admixture.generations = std::clamp(rate + 1, min_generations, max_generations);
    return std::abs(admixture.generations / previous - 1) < 0.015;
}

bool update_admixture(Admixture& admixture, const SufficientStatistics& statistics) {
    const bool fractions_converged = update_fractions(admixture, statistics);
    return update_generations(admixture, statistics) && fractions_converged;
}

double compute_implied_changes(const Admixture& admixture, const SufficientStatistics& statistics) {
    return (admixture.generations - 1) * compute_exposure_morgans(admixture, statistics) -
           prior_changes;
}

void fit_admixture(Admixture& admixture,
                   const std::function<SufficientStatistics(const Admixture&)>& compute_statistics,
                   int max_iterations) {
    if (admixture.is_generations_fixed && admixture.is_fractions_fixed) return;
    for (int iteration = 0; iteration < max_iterations; ++iteration) {
        if (update_admixture(admixture, compute_statistics(admixture))) return;
    }
}

std::vector<std::size_t> select_training_batches(const SampleSource& samples,
                                                 std::size_t max_batch_count) {
    std::vector<std::size_t> selected(std::min(max_batch_count, samples.batch_count()));
    for (std::size_t i = 0; i < selected.size(); ++i)
        selected[i] = i * samples.batch_count() / selected.size();
    return selected;
}

}  // namespace imputiq::ancestry
