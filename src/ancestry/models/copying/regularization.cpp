#include "ancestry/models/copying/regularization.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ancestry/models/allele_counts.hpp"

namespace imputiq::ancestry::copying {
namespace {

// The product of Fst and panel size at which the unnormalized shrinkage weight is 0.25.
constexpr double quarter_shrinkage_signal = 4;
// Limits shrinkage for very small panels, whose noise the error probabilities account for.
constexpr double added_panel_size = 20;
// Cohort donors have less reliable labels than panel haplotypes, and are often identical by
// descent.
constexpr float cohort_donor_weight = 0.25F;
constexpr float min_donor_count = 4;

std::vector<double> compute_mean_haplotype_counts(const std::vector<AlleleCounts>& counts,
                                                  std::size_t ancestry_count) {
    std::vector<double> sizes(ancestry_count);
    const auto marker_count =
        static_cast<double>(counts.size()) / static_cast<double>(ancestry_count);
    for (std::size_t index = 0; index < counts.size(); ++index)
        sizes[index % ancestry_count] += (counts[index].ref + counts[index].alt) / marker_count;
    return sizes;
}

}  // namespace

std::vector<float> compute_shrinkage_weights(const std::vector<AlleleCounts>& counts,
                                             std::size_t ancestry_count) {
    std::vector<float> weights;
    const auto sizes = compute_mean_haplotype_counts(counts, ancestry_count);
    for (std::size_t target = 0; target < ancestry_count; ++target) {
        std::vector<double> row(ancestry_count, 1);
        for (std::size_t source = 0; source < ancestry_count; ++source) {
            if (source == target) continue;
            const double distance = compute_fst(counts, ancestry_count, target, source);
            const double size = (sizes[target] + sizes[source]) / 2 + added_panel_size;
            const double separation =
                1 + (distance > 0 ? distance * size / quarter_shrinkage_signal : 0);
            row[source] = 1 / (separation * separation);
        }
        const double total = std::accumulate(row.begin(), row.end(), 0.0);
        for (const double weight : row) weights.push_back(static_cast<float>(weight / total));
    }
    return weights;
}

std::vector<float> compute_error_probabilities(const Donors& donors, const MarkerWindows& windows,
                                               double generations) {
    // Old admixture produces short tracts, which are detectable only with weaker regularization.
    const float odds_at_100_donors = std::clamp(5 / static_cast<float>(generations), 0.15F, 0.5F);
    std::vector<float> error_probabilities;
    error_probabilities.reserve(windows.size() * donors.ancestry_count);
    for (std::size_t w = 0; w < windows.size(); ++w) {
        // A single marker depends only on allele frequencies, which even a small panel estimates
        // well.
        const auto marker_count = static_cast<float>(windows[w].markers.size());
        const float window_odds = odds_at_100_donors * marker_count / (marker_count + 6);
        for (std::size_t k = 0; k < donors.ancestry_count; ++k) {
            const auto panel =
                static_cast<float>(donors.panel_starts[k + 1] - donors.panel_starts[k]);
            const auto cohort = static_cast<float>(donors.windows[w].get_cohort_donors(k).size());
            const float size = std::max(min_donor_count, panel + cohort_donor_weight * cohort);
            const float odds = window_odds * std::sqrt(100 / size);
            error_probabilities.push_back(odds / (1 + odds));
        }
    }
    return error_probabilities;
}

}  // namespace imputiq::ancestry::copying
