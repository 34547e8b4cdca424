#include "report/statistics/cutoffs.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "report/table.hpp"
#include "util/counts.hpp"

namespace imputiq::report {
namespace {

/// The held-out precision has sampling error even if the cut-off is correct.
constexpr double held_out_tolerance = 0.02;
constexpr auto candidate_cutoffs =
    std::views::iota(customary_cutoffs.front(), ScoreHistogram::max_cutoff + 1);

/// Wilson's one-sided 95% lower bound on the precision, which penalises small counts.
double compute_wilson_lower_bound(const OutcomeCounts& retained) {
    constexpr double z = 1.6449;
    if (retained.variant_count == 0) return 0;
    const auto n = static_cast<double>(retained.variant_count);
    const double p = compute_fraction(retained.well_imputed, retained.variant_count);
    return (p + z * z / (2 * n) - z * std::sqrt(p * (1 - p) / n + z * z / (4 * n * n))) /
           (1 + z * z / n);
}

std::optional<int> find_lowest_cutoff(const ScoreHistogram& histogram, double target_precision) {
    for (const int cutoff : candidate_cutoffs) {
        if (compute_wilson_lower_bound(histogram.count_retained(cutoff)) >= target_precision)
            return cutoff;
    }
    return std::nullopt;
}

/// The lowest cut-off with the highest lower bound on the precision, if that exceeds 0.5.
std::optional<int> find_nearest_cutoff(const ScoreHistogram& histogram) {
    const auto get_bound = [&](int cutoff) {
        return compute_wilson_lower_bound(histogram.count_retained(cutoff));
    };
    const int nearest = std::ranges::max(candidate_cutoffs, {}, get_bound);
    return get_bound(nearest) > 0.5 ? std::optional(nearest) : std::nullopt;
}

OutcomeCounts cross_validate_cutoff(std::span<const ScoreHistogram, validation_fold_count> folds,
                                    double target_precision) {
    OutcomeCounts retained;
    for (const ScoreHistogram& held_out : folds) {
        ScoreHistogram training_histogram;
        for (const ScoreHistogram& fold : folds) {
            if (&fold != &held_out) training_histogram += fold;
        }
        if (const auto cutoff = find_lowest_cutoff(training_histogram, target_precision))
            retained += held_out.count_retained(*cutoff);
    }
    return retained;
}

}  // namespace

OutcomeCounts& OutcomeCounts::operator+=(const OutcomeCounts& other) {
    variant_count += other.variant_count;
    well_imputed += other.well_imputed;
    false_positive_count += other.false_positive_count;
    return *this;
}

void ScoreHistogram::add(double score, const OutcomeCounts& outcome) {
    constexpr double epsilon = 1e-9;  // 0.29 * 100 is just below 29.
    const double bin = std::isnan(score) ? 0 : std::clamp(score * 100 + epsilon, 0.0, 100.0);
    bins_[static_cast<std::size_t>(bin)] += outcome;
}

ScoreHistogram& ScoreHistogram::operator+=(const ScoreHistogram& other) {
    add_elementwise(bins_, other.bins_);
    return *this;
}

OutcomeCounts ScoreHistogram::count_retained(int cutoff) const {
    OutcomeCounts sum;
    for (const OutcomeCounts& bin : bins_ | std::views::drop(cutoff)) sum += bin;
    return sum;
}

CutoffRecommendation recommend_cutoff(std::span<const ScoreHistogram, validation_fold_count> folds,
                                      double target_precision) {
    CutoffRecommendation recommendation;
    for (const ScoreHistogram& fold : folds) recommendation.histogram += fold;
    if (recommendation.histogram.count_retained(0).variant_count < min_variants_for_cutoff) {
        recommendation.cutoff = customary_cutoffs.front();
        return recommendation;
    }

    recommendation.cutoff = find_lowest_cutoff(recommendation.histogram, target_precision);
    if (!recommendation.cutoff) {
        recommendation.status = CutoffStatus::unreachable;
        recommendation.cutoff = find_nearest_cutoff(recommendation.histogram);
        return recommendation;
    }
    recommendation.held_out = cross_validate_cutoff(folds, target_precision);
    if (recommendation.held_out.variant_count == 0) {
        recommendation.status = CutoffStatus::not_validated;
    } else {
        const double precision = compute_fraction(recommendation.held_out.well_imputed,
                                                  recommendation.held_out.variant_count);
        recommendation.status = precision >= target_precision - held_out_tolerance
                                    ? CutoffStatus::validated
                                    : CutoffStatus::below_target;
    }
    return recommendation;
}

}  // namespace imputiq::report
