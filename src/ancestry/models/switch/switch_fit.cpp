#include "ancestry/models/switch/switch_fit.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ancestry/models/lamp/lamp.hpp"
#include "ancestry/models/switch/decoding.hpp"
#include "ancestry/models/switch/expectation_step.hpp"
#include "ancestry/models/switch/pruning.hpp"
#include "util/parallel.hpp"

namespace imputiq::ancestry {
namespace {

// Denser markers are mostly redundant through LD; this bounds the cost at sequence density.
constexpr double candidate_spacing_cm = 0.002;
constexpr std::size_t ld_batches = 4;
constexpr int viterbi_iterations = 2;
constexpr int soft_em_iterations = 10;
constexpr int anchored_iterations = 10;
constexpr int admixture_iterations = 8;

std::size_t count_sampled(const ModelInput& input) {
    return static_cast<std::size_t>(std::ranges::count(input.sampled, true));
}

std::vector<LabeledBatch> truncate_to_ld_batches(std::vector<LabeledBatch> samples) {
    samples.resize(std::min(samples.size(), ld_batches));
    return samples;
}

/// Prunes before any ancestry is known: within the panels if there are two, else in the cohort.
MarkerGrid prune_without_tracts(const ModelInput& input, const TrainingSet& candidate_set) {
    const auto& cm = candidate_set.grid.cm;
    if (count_sampled(input) < 2) {
        return prune_markers(cm, truncate_to_ld_batches(candidate_set.label_single_ancestry()), 1,
                             compute_informativeness(candidate_set.count_cohort_alleles(), 1));
    }
    const auto priority =
        compute_informativeness(candidate_set.prior, candidate_set.ancestry_count);
    if (input.reference == nullptr)
        return prune_markers(cm, truncate_to_ld_batches(candidate_set.label_single_ancestry()), 1,
                             priority);
    return prune_markers(cm, load_panels(input, candidate_set.grid, ld_batches),
                         candidate_set.ancestry_count, priority);
}

/// Prunes again, measuring informativeness and LD conditional on the cohort's inferred tracts.
void prune_with_tracts(SwitchFit& fit, const ModelInput& input, const TrainingSet& candidate_set,
                       const Admixture& admixture) {
    const std::vector<HaplotypeChain> chain{
        make_switch_chain(fit.retained.grid.cm, admixture, fit.compute_weights(), fit.tempering)};
    std::vector<LabeledBatch> samples(candidate_set.cohort.size());
    parallel_for_each(samples.size(), [&](std::size_t index) {
        BatchAncestry result = decode_posteriors(chain, fit.retained.grid.cm, admixture.generations,
                                                 fit.retained.cohort[index], false);
        fit.retained.grid.expand_to_markers(result);
        samples[index] = {candidate_set.cohort[index], std::move(result.haplotypes)};
    });
    const auto counts =
        count_alleles_by_ancestry(samples, candidate_set.ancestry_count, candidate_set.prior);
    samples = truncate_to_ld_batches(std::move(samples));
    samples.append_range(load_panels(input, candidate_set.grid, ld_batches));
    fit.retained = candidate_set.select_subset(
        prune_markers(candidate_set.grid.cm, samples, candidate_set.ancestry_count,
                      compute_informativeness(add_counts(counts, candidate_set.prior),
                                              candidate_set.ancestry_count)));
    fit.counts = fit.retained.grid.select_rows(counts, candidate_set.ancestry_count);
}

/// EM over a fit's counts and admixture.
class SwitchEstimator {
public:
    SwitchEstimator(SwitchFit& fit, Admixture& admixture)
        : fit_(fit),
          admixture_(admixture),
          expectation_step_(fit.retained.grid.cm, fit.retained.cohort, fit.tempering) {}

    void run_viterbi_em(int iteration_count) {
        for (int iteration = 0; iteration < iteration_count; ++iteration) {
            fit_.counts =
                expectation_step_.run(admixture_, fit_.compute_weights(), PathMode::best).counts;
        }
    }

    /// Forward-backward EM. Ancestries flagged in `is_fixed` retain their panel counts.
    void run_soft_em(int iteration_count, const std::vector<bool>& is_fixed = {}) {
        for (int iteration = 0; iteration < iteration_count; ++iteration) {
            ExpectationResult expectation =
                expectation_step_.run(admixture_, fit_.compute_weights(), PathMode::all);
            fit_.counts = std::move(expectation.counts);
            for (std::size_t index = 0; !is_fixed.empty() && index < fit_.counts.size(); ++index) {
                if (is_fixed[index % is_fixed.size()]) fit_.counts[index] = {};
            }
            update_admixture(admixture_, expectation.statistics);
        }
    }

    void estimate_admixture(int iteration_count) {
        const auto fixed = fit_.compute_weights();
        fit_admixture(
            admixture_,
            [&](const Admixture& candidate) {
                return expectation_step_.run(candidate, fixed, PathMode::all).statistics;
            },
            iteration_count);
    }

private:
    SwitchFit& fit_;
    Admixture& admixture_;
    ExpectationStep expectation_step_;
};

SwitchFit initialize_fit(const ModelInput& input, const TrainingSet& candidate_set,
                         Admixture& admixture, bool is_pruned) {
    SwitchFit fit{candidate_set.grid,
                  candidate_set.select_subset(
                      is_pruned ? prune_without_tracts(input, candidate_set)
                                : MarkerGrid::from_all_markers(candidate_set.grid.cm))};
    fit.counts.resize(fit.retained.prior.size());
    if (count_sampled(input) == 0) {
        fit.counts = estimate_lamp_counts(fit.retained, admixture);
    } else if (count_sampled(input) < input.ancestry_count) {
        // Initialize the unsampled ancestry with the pooled cohort counts; EM then reassigns the
        // segments that the panels fit better.
        const auto pooled = fit.retained.count_cohort_alleles();
        for (std::size_t index = 0; index < fit.counts.size(); ++index) {
            if (!input.sampled[index % input.ancestry_count])
                fit.counts[index] = pooled[index / input.ancestry_count];
        }
    }
    return fit;
}

TrainingSet load_candidates(const ModelInput& input, bool is_pruned) {
    return load_training_set(input, is_pruned ? make_informative_grid(input, candidate_spacing_cm)
                                              : MarkerGrid::from_all_markers(input.cm));
}

/// If the cohort has no additional ancestry, the unsampled one converges to a sampled one and
/// absorbs its tracts. This merges it into that ancestry, and returns whether it did.
bool merge_redundant_ancestry(SwitchFit& fit, const ModelInput& input, Admixture& admixture) {
    const std::size_t count = input.ancestry_count;
    const auto unsampled =
        static_cast<std::size_t>(std::ranges::find(input.sampled, false) - input.sampled.begin());
    auto compared =
        fit.retained.grid.select_rows(fit.candidates.select_rows(input.panel_counts, count), count);
    for (std::size_t index = unsampled; index < compared.size(); index += count)
        compared[index] = fit.counts[index];
    for (std::size_t k = 0; k < count; ++k) {
        if (k == unsampled || !(compute_fst(compared, count, k, unsampled) < min_informative_fst))
            continue;
        for (std::size_t row = 0; row < compared.size(); row += count) {
            fit.counts[row + k] =
                fit.counts[row + k] + std::exchange(fit.counts[row + unsampled], {});
        }
        if (!admixture.is_fractions_fixed) {
            admixture.fractions[k] += 0.999 * admixture.fractions[unsampled];
            admixture.fractions[unsampled] *= 0.001;
        }
        return true;
    }
    return false;
}

void run_em(SwitchFit& fit, const ModelInput& input, Admixture& admixture) {
    SwitchEstimator estimator(fit, admixture);
    const bool all_sampled = count_sampled(input) == input.ancestry_count;
    if (all_sampled) estimator.estimate_admixture(2);
    // With panels this similar, EM would fit the cohort's relatedness instead of ancestry.
    if (!all_sampled || compute_min_panel_fst(input) >= min_informative_fst) {
        estimator.run_viterbi_em(viterbi_iterations);
        if (!all_sampled) estimator.run_soft_em(soft_em_iterations);
    }
    estimator.estimate_admixture(admixture_iterations);
}

}  // namespace

std::vector<AlleleWeights> SwitchFit::compute_weights() const {
    return compute_integrated_weights(add_counts(counts, retained.prior));
}

SampleBatch SwitchFit::select_retained_markers(const SampleBatch& batch) const {
    return select_markers(select_markers(batch, candidates.markers), retained.grid.markers);
}

void SwitchFit::expand_to_markers(BatchAncestry& result) const {
    retained.grid.expand_to_markers(result);
    candidates.expand_to_markers(result);
}

BatchAncestry SwitchFit::infer_ancestry(const SampleBatch& batch, const Admixture& admixture,
                                        const std::vector<std::vector<AlleleWeights>>& weights,
                                        bool with_posteriors) const {
    std::vector<HaplotypeChain> chains;
    chains.reserve(weights.size());
    for (const auto& weight_set : weights)
        chains.push_back(make_switch_chain(retained.grid.cm, admixture, weight_set, tempering));
    BatchAncestry result = decode_posteriors(chains, retained.grid.cm, admixture.generations,
                                             select_retained_markers(batch), with_posteriors);
    expand_to_markers(result);
    return result;
}

std::vector<AlleleCounts> estimate_lamp_counts(const TrainingSet& training, Admixture& admixture) {
    const Lamp lamp(training.grid.cm, admixture, training.cohort);
    std::vector<LabeledBatch> samples(training.cohort.size());
    parallel_for_each(samples.size(), [&](std::size_t index) {
        samples[index] = {training.cohort[index],
                          lamp.infer_ancestry(training.cohort[index], admixture)};
    });
    SufficientStatistics statistics;
    for (const LabeledBatch& labeled_batch : samples)
        statistics.add(
            compute_tract_statistics(labeled_batch, training.grid.cm, training.ancestry_count));
    update_admixture(admixture, statistics);
    return count_alleles_by_ancestry(samples, training.ancestry_count, {});
}

SwitchFit initialize_switch(const ModelInput& input, Admixture& admixture, bool is_pruned) {
    return initialize_fit(input, load_candidates(input, is_pruned), admixture, is_pruned);
}

SwitchFit fit_switch(const ModelInput& input, Admixture& admixture, bool is_pruned) {
    const TrainingSet candidate_set = load_candidates(input, is_pruned);
    SwitchFit fit = initialize_fit(input, candidate_set, admixture, is_pruned);
    const bool all_sampled = count_sampled(input) == input.ancestry_count;
    const bool some_sampled = !all_sampled && count_sampled(input) > 0;
    if (some_sampled)
        SwitchEstimator(fit, admixture).run_soft_em(anchored_iterations, input.sampled);
    run_em(fit, input, admixture);
    if (some_sampled && merge_redundant_ancestry(fit, input, admixture)) {
        SwitchEstimator(fit, admixture).estimate_admixture(admixture_iterations);
    } else if (is_pruned && (!all_sampled || input.reference == nullptr)) {
        prune_with_tracts(fit, input, candidate_set, admixture);
        run_em(fit, input, admixture);
    }
    return fit;
}

}  // namespace imputiq::ancestry
