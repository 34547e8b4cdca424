#include "ancestry/qc/panel_fit.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <ranges>
#include <span>

#include "ancestry/inference/pseudoautosomal.hpp"
#include "ancestry/models/admixture.hpp"
#include "ancestry/qc/panel_residuals.hpp"
#include "ancestry/qc/unassigned_segments.hpp"
#include "util/counts.hpp"
#include "util/parallel.hpp"
#include "util/ranges.hpp"

namespace imputiq::ancestry {
namespace {

constexpr std::size_t max_moment_batches = 8;

std::vector<SampleResiduals> score_cohort_batch(const ResidualScorer& scorer,
                                                const GenotypeStore& cohort,
                                                std::span<const Tracts> haplotypes,
                                                std::size_t index) {
    LabeledBatch labeled_batch{cohort.load(index)};
    SampleBatch& batch = labeled_batch.batch;
    mask_pseudoautosomal(batch, cohort.haploid_markers());
    labeled_batch.haplotypes.assign_range(
        haplotypes.subspan(2 * batch.first_sample, 2 * batch.sample_count));
    return scorer.score_batch(labeled_batch);
}

double sum_lengths(const std::vector<ShiftMoments>& moments) {
    return std::ranges::fold_left(std::views::transform(moments, &ShiftMoments::length_cm), 0.0,
                                  std::plus());
}

}  // namespace

void PanelFit::add(const PanelFit& other) {
    if (moments.empty()) {
        *this = other;
        return;
    }
    add_elementwise(moments, other.moments);
    add_elementwise(homozygous_moments, other.homozygous_moments);
    add_elementwise(sample_scores, other.sample_scores);
    add_elementwise(sample_information, other.sample_information);
}

bool PanelFit::is_consistent(std::size_t sample_count, std::size_t ancestry_count) const {
    return (moments.empty() || moments.size() == ancestry_count) &&
           homozygous_moments.size() == moments.size() &&
           sample_scores.size() == sample_count * moments.size() &&
           sample_information.size() == sample_scores.size();
}

std::vector<double> compute_mean_fst(const std::vector<double>& pair_fst,
                                     std::size_t ancestry_count) {
    std::vector<double> means(ancestry_count);
    for (std::size_t first = 0, pair = 0; first < ancestry_count; ++first) {
        for (std::size_t second = 0; second < first; ++second, ++pair) {
            for (const std::size_t k : {first, second})
                means[k] += pair_fst[pair] / static_cast<double>(ancestry_count - 1);
        }
    }
    return means;
}

PanelFit compute_panel_fit(const ChromosomeData& chromosome, const AncestryModel& model,
                           const std::vector<Tracts>& haplotypes,
                           const std::vector<double>& pair_fst,
                           std::vector<std::vector<MarkerRange>>& unassigned_segments) {
    if (std::ranges::contains(chromosome.model_input.sampled, false)) return {};
    const std::size_t ancestry_count = chromosome.model_input.ancestry_count;
    const GenotypeStore& cohort = *chromosome.cohort;
    const ResidualScorer scorer(chromosome.model_input);
    const auto training_indices = select_training_batches(cohort, max_moment_batches);
    std::vector<std::vector<SampleResiduals>> training_batches(training_indices.size());
    parallel_for_each(training_indices.size(), [&](std::size_t index) {
        training_batches[index] =
            score_cohort_batch(scorer, cohort, haplotypes, training_indices[index]);
    });
    const std::vector training_samples(std::from_range, std::views::join(training_batches));
    PanelFit fit{compute_shift_moments(training_samples, ancestry_count, false),
                 compute_shift_moments(training_samples, ancestry_count, true),
                 std::vector<double>(cohort.size() * ancestry_count),
                 std::vector<double>(cohort.size() * ancestry_count)};
    for (std::size_t k = 0; k < ancestry_count; ++k)
        if (model.is_relearned(k)) fit.moments[k].relearned_cm = fit.moments[k].length_cm;
    const std::vector<double> fst = compute_mean_fst(pair_fst, ancestry_count);
    parallel_for_each(cohort.batch_count(), [&](std::size_t index) {
        const std::size_t training_index = find_index(training_indices, index);
        const auto samples = training_index < training_batches.size()
                                 ? std::move(training_batches[training_index])
                                 : score_cohort_batch(scorer, cohort, haplotypes, index);
        std::size_t sample_index = index * batch_size;
        for (const SampleResiduals& sample : samples) {
            for (const BlockResidual& entry : std::views::join(sample.blocks)) {
                const std::size_t sum_index = sample_index * ancestry_count + entry.ancestry;
                fit.sample_scores[sum_index] += entry.score;
                fit.sample_information[sum_index] += entry.get_total_information();
            }
            unassigned_segments[sample_index++] = find_unassigned_segments(
                sample, scorer, sample.is_homozygous ? fit.homozygous_moments : fit.moments, fst);
        }
    });
    return fit;
}

UnassignedFractions estimate_unassigned_fractions(const PanelFit& fit,
                                                  const std::vector<double>& fst) {
    const double tested_cm = sum_lengths(fit.moments);
    const double total_cm = tested_cm + sum_lengths(fit.homozygous_moments);
    const auto sources = estimate_missing_sources(fit.moments, fst);
    const auto homozygous_sources = estimate_missing_sources(fit.homozygous_moments, fst);
    UnassignedFractions fractions{.missing_source = tested_cm > 0 ? 0 : NAN};
    for (std::size_t k = 0; k < sources.size(); ++k) {
        const double fraction = sources[k].fraction * fit.moments[k].length_cm / tested_cm;
        fractions.missing_source += fraction;
        if (sources[k].is_relearned) {
            fractions.relearned += fraction;
            fractions.relearned_ancestries.push_back(k);
        }
        fractions.homozygous += homozygous_sources[k].fraction *
                                fit.homozygous_moments[k].length_cm / std::max(total_cm, 1.0);
    }
    return fractions;
}

}  // namespace imputiq::ancestry
