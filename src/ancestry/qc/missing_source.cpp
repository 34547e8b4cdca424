#include "ancestry/qc/missing_source.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "ancestry/qc/panel_residuals.hpp"

namespace imputiq::ancestry {
namespace {

// Shorter lags are correlated by LD, undetected short tracts and ancient admixture of a source.
constexpr std::size_t min_lag_blocks = 3;
constexpr std::size_t max_lag_blocks = 8;
// The probability that a tract spans those lags, after about 10 generations. The run's estimate of
// the generations is not used, since a missing source inflates it.
constexpr double lag_survival = 0.58;
// A block's mean is shrunk to the chromosome's as if by this many samples.
constexpr double block_mean_prior_count = 20;
constexpr double min_moment_z_score = 2.5;
// Proxy panels give shifts of up to 0.09 on HapMap, and another continent's population 0.12 or
// more.
constexpr double min_distant_shift = 0.1;
constexpr double min_distant_drift = 0.01;
// Below this fraction, a relearned ancestry merges the missing source with the panel's population.
constexpr double min_relearned_fraction = 0.85;
// Native Americans are 0.2 from East Asians. Much more is a mixture of the panels, which imputation
// produces.
constexpr double max_relearned_shift = 0.27;
constexpr double min_matched_fraction = 0.05;

/// Sums over the entries of one ordered ancestry pair.
struct ScoreSums {
    double score = 0;
    double information = 0;
    double count = 0;

    void add(double entry_score, double entry_information) {
        score += entry_score;
        information += entry_information;
        ++count;
    }
};

/// The mean shift of each ordered ancestry pair in each block. Subtracting it removes what all
/// samples share: the panels' sampling error and a proxy panel's drift.
class MeanShifts {
public:
    MeanShifts(std::span<const SampleResiduals* const> samples, std::size_t ancestry_count)
        : ancestry_count_(ancestry_count),
          totals_(ancestry_count * ancestry_count),
          blocks_(samples.front()->blocks.size(), totals_) {
        for (const SampleResiduals* sample : samples) {
            for (std::size_t block = 0; block < blocks_.size(); ++block) {
                for (const BlockResidual& entry : sample->blocks[block]) {
                    if (entry.copy_count == 0) continue;
                    for (auto* sums : {&totals_, &blocks_[block]}) {
                        (*sums)[get_pair_index(entry)].add(sample->get_corrected_score(entry),
                                                           entry.get_total_information());
                    }
                }
            }
        }
    }

    [[nodiscard]] double get_expected_score(const BlockResidual& entry, std::size_t block) const {
        const ScoreSums& total = totals_[get_pair_index(entry)];
        const ScoreSums& local = blocks_[block][get_pair_index(entry)];
        const double prior_weight = block_mean_prior_count / total.count;
        return entry.get_total_information() * (local.score + prior_weight * total.score) /
               std::max(local.information + prior_weight * total.information, 1e-9);
    }

private:
    [[nodiscard]] std::size_t get_pair_index(const BlockResidual& entry) const {
        return entry.ancestry * ancestry_count_ + entry.other_ancestry;
    }

    std::size_t ancestry_count_;
    std::vector<ScoreSums> totals_;
    std::vector<std::vector<ScoreSums>> blocks_;
};

/// Adds a sample to `moments`, which is [block][ancestry].
void add_sample_moments(const SampleResiduals& sample, const MeanShifts& means,
                        std::vector<std::vector<ShiftMoments>>& moments) {
    std::vector<std::array<double, 2>> residuals(sample.blocks.size());
    for (std::size_t block = 0; block < sample.blocks.size(); ++block) {
        for (std::size_t side = 0; side < 2; ++side) {
            const BlockResidual& entry = sample.blocks[block][side];
            if (entry.copy_count == 0) continue;
            const double score = sample.get_corrected_score(entry);
            const double residual = residuals[block][side] =
                score - means.get_expected_score(entry, block);
            ShiftMoments& sums = moments[block][entry.ancestry];
            sums.length_cm += entry.copy_count;
            sums.information += entry.get_total_information();
            sums.score += score;
            sums.squared_residuals += residual * residual;
            for (std::size_t lag = min_lag_blocks; lag <= std::min(block, max_lag_blocks); ++lag) {
                for (std::size_t previous_side = 0; previous_side < 2; ++previous_side) {
                    const BlockResidual& previous = sample.blocks[block - lag][previous_side];
                    if (previous.copy_count == 0 || previous.ancestry != entry.ancestry) continue;
                    // The error of the estimated error rate is in both residuals.
                    sums.lag_product +=
                        residual * residuals[block - lag][previous_side] -
                        sample.error_rate_variance * entry.error_slope * previous.error_slope;
                    sums.lag_information += std::min(entry.copy_count, previous.copy_count) *
                                            double{entry.information} * previous.information;
                }
            }
        }
    }
}

bool is_significant_moment(double sum, double variance) {
    return sum > min_moment_z_score * std::sqrt(variance);
}

MissingSource estimate_missing_source(const ShiftMoments& moments, double fst) {
    if (!is_significant_moment(moments.score, moments.score_variance)) return {};
    const double mean = moments.get_mean_shift();
    const double variance = is_significant_moment(moments.lag_product, moments.lag_product_variance)
                                ? moments.lag_product / moments.lag_information / lag_survival
                                : 0;
    const double shift = mean + variance / mean;
    const bool is_relearned = moments.relearned_cm > moments.length_cm / 2 &&
                              mean > min_relearned_fraction * shift && mean < max_relearned_shift;
    // The drift of a relearned source adds noise to its shift, and near proxies approach the limit.
    const double margin =
        is_relearned ? std::sqrt(moments.score_variance) / moments.information : 0;
    if (!is_distant_shift(shift - margin, fst)) return {};
    return {mean / shift, shift, is_relearned};
}

}  // namespace

ShiftMoments& ShiftMoments::operator+=(const ShiftMoments& other) {
    length_cm += other.length_cm;
    relearned_cm += other.relearned_cm;
    information += other.information;
    score += other.score;
    score_variance += other.score_variance;
    squared_residuals += other.squared_residuals;
    lag_information += other.lag_information;
    lag_product += other.lag_product;
    lag_product_variance += other.lag_product_variance;
    return *this;
}

std::vector<ShiftMoments> compute_shift_moments(std::span<const SampleResiduals> samples,
                                                std::size_t ancestry_count, bool is_homozygous) {
    std::vector<const SampleResiduals*> selected;
    for (const SampleResiduals& sample : samples)
        if (sample.is_homozygous == is_homozygous) selected.push_back(&sample);
    std::vector<ShiftMoments> totals(ancestry_count);
    if (selected.empty()) return totals;
    const MeanShifts means(selected, ancestry_count);
    std::vector block_moments(selected.front()->blocks.size(), totals);
    for (const SampleResiduals* sample : selected)
        add_sample_moments(*sample, means, block_moments);
    // Variances are taken over blocks, because related samples are not independent.
    for (std::vector<ShiftMoments>& block : block_moments) {
        for (std::size_t k = 0; k < ancestry_count; ++k) {
            block[k].score_variance = block[k].score * block[k].score;
            block[k].lag_product_variance = block[k].lag_product * block[k].lag_product;
            totals[k] += block[k];
        }
    }
    return totals;
}

bool is_distant_shift(double shift, double fst) {
    return shift >= min_distant_shift && shift * fst >= min_distant_drift;
}

std::vector<MissingSource> estimate_missing_sources(std::span<const ShiftMoments> moments,
                                                    std::span<const double> fst) {
    std::vector<MissingSource> sources;
    double total_cm = 0;
    double matched_cm = 0;
    for (std::size_t k = 0; k < moments.size(); ++k) {
        sources.push_back(estimate_missing_source(moments[k], fst[k]));
        total_cm += moments[k].length_cm;
        matched_cm += moments[k].length_cm * (1 - sources.back().fraction);
    }
    // If nothing matches its panel, the cohort is not from these sources.
    for (MissingSource& source : sources)
        source.is_relearned &= matched_cm > min_matched_fraction * total_cm;
    return sources;
}

}  // namespace imputiq::ancestry
