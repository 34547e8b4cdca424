#include "ancestry/inference/label_alignment.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

namespace imputiq::ancestry {
namespace {

// Standard deviations of an ancestry's relative diversity and fraction between 1 Morgan
// chromosomes.
constexpr double diversity_sd = 0.02;
constexpr double fraction_sd = 0.04;
constexpr int alignment_iterations = 3;

struct CentredFractions {
    std::vector<double> values;
    double mean = 0;
    double norm = 0;
};

CentredFractions centre_fractions(const AncestryProfile& profile, std::size_t ancestry) {
    CentredFractions sample_fractions{
        {std::from_range, profile.sample_fractions | std::views::drop(ancestry) |
                              std::views::stride(profile.diversity.size())}};
    sample_fractions.mean =
        std::accumulate(sample_fractions.values.begin(), sample_fractions.values.end(), 0.0) /
        static_cast<double>(sample_fractions.values.size());
    for (double& value : sample_fractions.values) value -= sample_fractions.mean;
    sample_fractions.norm =
        std::sqrt(std::inner_product(sample_fractions.values.begin(), sample_fractions.values.end(),
                                     sample_fractions.values.begin(), 0.0));
    return sample_fractions;
}

/// The log likelihood, up to a constant, that two ancestries are identical. Sample fractions
/// correlate between chromosomes, but only weakly after some generations of random mating; with
/// equal mean fractions, the diversity term then dominates.
double compute_match_log_likelihood(const AncestryProfile& profile, std::size_t ancestry,
                                    const AncestryProfile& target, std::size_t target_ancestry) {
    const CentredFractions source_fractions = centre_fractions(profile, ancestry);
    const CentredFractions target_fractions = centre_fractions(target, target_ancestry);
    const auto sample_count = static_cast<double>(source_fractions.values.size());
    const double correlation =
        std::inner_product(source_fractions.values.begin(), source_fractions.values.end(),
                           target_fractions.values.begin(), 0.0) /
        std::max(source_fractions.norm * target_fractions.norm, 1e-12);
    const double inverse_morgans = 100 / profile.length_cm + 100 / target.length_cm;
    const double sampling_variance = (source_fractions.norm * source_fractions.norm +
                                      target_fractions.norm * target_fractions.norm) /
                                     (sample_count * sample_count);
    const auto square = [](double value) { return value * value; };
    return sample_count * correlation * std::abs(correlation) / 8 -
           square(source_fractions.mean - target_fractions.mean) /
               (4 * (square(fraction_sd) * inverse_morgans + sampling_variance)) -
           square(profile.diversity[ancestry] - target.diversity[target_ancestry]) /
               (4 * square(diversity_sd) * inverse_morgans);
}

AncestryProfile compute_mean_profile(const std::vector<AncestryProfile>& profiles,
                                     const std::vector<bool>& included) {
    AncestryProfile mean{0, std::vector<double>(profiles.front().diversity.size()),
                         std::vector<double>(profiles.front().sample_fractions.size())};
    for (std::size_t index = 0; index < profiles.size(); ++index) {
        if (!included[index]) continue;
        const AncestryProfile& profile = profiles[index];
        mean.length_cm += profile.length_cm;
        const double weight = profile.length_cm / mean.length_cm;
        const auto update_mean = [weight](double previous, double new_value) {
            return previous + weight * (new_value - previous);
        };
        std::ranges::transform(mean.diversity, profile.diversity, mean.diversity.begin(),
                               update_mean);
        std::ranges::transform(mean.sample_fractions, profile.sample_fractions,
                               mean.sample_fractions.begin(), update_mean);
    }
    return mean;
}

LabelPermutation make_identity_permutation(std::size_t ancestry_count) {
    LabelPermutation labels(ancestry_count);
    std::ranges::iota(labels, 0);
    return labels;
}

}  // namespace

LabelMatch match_labels(const AncestryProfile& profile, const AncestryProfile& target) {
    const std::size_t ancestry_count = profile.diversity.size();
    std::vector<double> scores;
    for (std::size_t ancestry = 0; ancestry < ancestry_count; ++ancestry) {
        for (std::size_t target_ancestry = 0; target_ancestry < ancestry_count; ++target_ancestry)
            scores.push_back(
                compute_match_log_likelihood(profile, ancestry, target, target_ancestry));
    }
    LabelPermutation candidate = make_identity_permutation(ancestry_count);
    LabelPermutation best = candidate;
    double best_score = -INFINITY;
    double second_best_score = -INFINITY;
    for (bool has_next = true; has_next;
         has_next = std::ranges::next_permutation(candidate).found) {
        double score = 0;
        for (std::size_t k = 0; k < ancestry_count; ++k)
            score += scores[k * ancestry_count + candidate[k]];
        if (score > best_score) best = candidate;
        second_best_score = std::max(second_best_score, std::min(score, best_score));
        best_score = std::max(best_score, score);
    }
    return {best, best_score - second_best_score};
}

std::vector<LabelMatch> align_labels(std::vector<AncestryProfile>& profiles) {
    std::vector<LabelMatch> matches(
        profiles.size(), {make_identity_permutation(profiles.front().diversity.size()), INFINITY});
    std::vector<std::size_t> indices_by_length(profiles.size());
    std::ranges::iota(indices_by_length, 0);
    std::ranges::stable_sort(indices_by_length, std::greater{},
                             [&](std::size_t i) { return profiles[i].length_cm; });
    std::vector<bool> aligned(profiles.size());
    for (int iteration = 0; iteration < alignment_iterations; ++iteration) {
        for (const std::size_t index : indices_by_length) {
            aligned[index] = false;
            if (std::ranges::contains(aligned, true)) {
                const LabelMatch match =
                    match_labels(profiles[index], compute_mean_profile(profiles, aligned));
                relabel(profiles[index].diversity, match.permutation);
                relabel(profiles[index].sample_fractions, match.permutation);
                for (std::uint8_t& label : matches[index].permutation)
                    label = match.permutation[label];
                matches[index].log_odds = match.log_odds;
            }
            aligned[index] = true;
        }
    }
    return matches;
}

void relabel(BatchAncestry& batch_ancestry, const LabelPermutation& permutation) {
    for (Tracts& tracts : batch_ancestry.haplotypes) {
        for (Tract& tract : tracts) tract.ancestry = permutation[tract.ancestry];
    }
    relabel(batch_ancestry.statistics.morgans, permutation);
    relabel(batch_ancestry.posteriors.percent, permutation);
}

}  // namespace imputiq::ancestry
