#include "haplotype/sample_model.hpp"

#include <algorithm>

#include "util/simd.hpp"

namespace imputiq::haplotype {

void SampleModel::infer_phase(const CopyingModel& model, const MosaicStates& states,
                              std::span<const double> markers_cm, const TargetSample& sample) {
    sequence_.build(sample.phasings.front(), markers_cm, 3 * model.compute_resolution_cm(),
                    markers_cm.front(), markers_cm.back());
    inferred_phase_.clear();
    missing_probabilities_.clear();
    run_task(Task::infer_phase, model, states, sample);
}

void SampleModel::compute_posteriors(const CopyingModel& model, const MosaicStates& states,
                                     std::span<const double> markers_cm, const TargetSample& sample,
                                     double first_cm, double last_cm) {
    sequence_.build(sample.phasings.front(), markers_cm, model.compute_resolution_cm(), first_cm,
                    last_cm);
    run_task(Task::compute_posteriors, model, states, sample);
}

void SampleModel::run_task(Task task, const CopyingModel& model, const MosaicStates& states,
                           const TargetSample& sample) {
    vector_count_ = states.vector_count();
    const std::size_t step_count = task == Task::compute_posteriors ? sequence_.steps.size() : 1;
    posteriors_.resize(std::max(posteriors_.size(), 2 * step_count * vector_count_));
    first_alleles_.clear();
    for (const DiplotypeBlock& block : sample.phasings.front()) {
        for_each_bit(block.heterozygous(), 0, [&](std::size_t bit) {
            first_alleles_.push_back(block.alleles[0] >> bit & 1);
        });
    }
    if (sample.status == PhaseStatus::unphased) {
        return run_hmm(unphased_hmm_, inferred_phase_, task, model, states);
    }
    known_phase_.assign(first_alleles_.size() + 1, {});
    for (std::size_t index = 0; index < known_phase_.size(); ++index) {
        const std::size_t left = index > 0 ? first_alleles_[index - 1] : 0;
        const std::size_t right = index < first_alleles_.size() ? first_alleles_[index] : 0;
        known_phase_[index][left][right] = known_phase_[index][1 - left][1 - right] = 0.5F;
    }
    run_hmm(phased_hmm_, known_phase_, task, model, states);
}

/// An empty `phase` is inferred and filled in.
template <std::size_t Depth>
void SampleModel::run_hmm(ForwardBackward<Depth>& hmm, PhasePosterior<Depth>& phase, Task task,
                          const CopyingModel& model, const MosaicStates& states) {
    const std::span<const Step> steps = sequence_.steps;
    const bool is_known = !phase.empty();
    PhasePosterior<Depth> inferred(is_known ? 0 : first_alleles_.size() + 1);
    const auto visit = [&](std::size_t index, std::size_t heterozygote, const auto& junction) {
        const bool needs_table =
            !is_known && (steps[index].heterozygous != 0 || index + 1 == steps.size());
        const bool needs_posteriors = task == Task::compute_posteriors || steps[index].missing != 0;
        if (!needs_table && !needs_posteriors) return;
        const PhaseTable<Depth> likelihoods = junction.compute_likelihoods();
        if (!is_known) inferred[heterozygote] = junction.infer_phase(likelihoods);
        if (!needs_posteriors) return;
        junction.compute_posteriors(
            likelihoods, (is_known ? phase : inferred)[heterozygote],
            [&](std::size_t left, std::size_t right) {
                return is_crossed(heterozygote, Depth, left, right);
            },
            &posteriors_[task == Task::compute_posteriors ? 2 * index * vector_count_ : 0]);
        if (task == Task::infer_phase) add_missing_probabilities(steps[index], states);
    };
    dispatch([&] { hmm.run(model, states, steps, phase, visit); });
    if (!is_known) phase = std::move(inferred);
}

/// Whether a pair of paths resembles haplotype 1 more than haplotype 0. Nearer heterozygotes weigh
/// slightly more, which breaks ties.
bool SampleModel::is_crossed(std::size_t heterozygote, std::size_t depth, std::size_t left,
                             std::size_t right) const {
    int agreement = 0;
    int weight = 12;
    const auto compare = [&](std::size_t index, std::size_t path) {
        if (index < first_alleles_.size())
            agreement += first_alleles_[index] == path % 2 ? weight : -weight;
        --weight;
    };
    for (std::size_t distance = 0; distance < depth; ++distance) {
        compare(heterozygote - 1 - distance, left >> distance);  // Wraps around before the first.
        compare(heterozygote + distance, right >> distance);
    }
    return agreement < 0;
}

void SampleModel::add_missing_probabilities(const Step& step, const MosaicStates& states) {
    const Words* alleles = states.get_alleles(step.block);
    for_each_bit(step.missing, 0, [&](std::size_t bit) {
        auto& probabilities = missing_probabilities_.emplace_back();
        for (std::size_t haplotype = 0; haplotype < 2; ++haplotype) {
            const Floats* posteriors = get_posteriors(0, haplotype);
            Floats alt{};
            Floats total{};
            for (std::size_t vector = 0; vector < vector_count_; ++vector) {
                alt += (alleles[vector] & get_marker_bit(bit)) == 0 ? Floats{} : posteriors[vector];
                total += posteriors[vector];
            }
            probabilities[haplotype] = sum_of(alt) / sum_of(total);
        }
    });
}

void SampleModel::update_phasings(RandomGenerator& random, TargetSample& sample) const {
    sample.phasings.resize(1);
    if (sample.status == PhaseStatus::unphased) {
        sample.phasings.push_back(Diplotype(sample.phasings.front()));
        choose_phasing(&random, sample.status, sample.phasings.back());
    }
    choose_phasing(nullptr, sample.status, sample.phasings.front());
}

/// Each heterozygote is ordered given the previous ones: by sampling, or without `random` by the
/// larger probability.
void SampleModel::choose_phasing(RandomGenerator* random, PhaseStatus status,
                                 Diplotype& phasing) const {
    using Hmm = ForwardBackward<phase_depth>;
    auto table = inferred_phase_.begin();
    auto missing = missing_probabilities_.begin();
    std::size_t path = 0;
    bool is_swapped = false;
    for (DiplotypeBlock& block : phasing) {
        const Block unphased = status == PhaseStatus::unphased ? block.heterozygous() : 0;
        for_each_bit(unphased | block.missing, 0, [&](std::size_t bit) {
            const Block marker = get_marker_bit(bit);
            if ((block.missing & marker) != 0) {
                block.set_allele(0, marker, (*missing)[is_swapped ? 1 : 0] > 0.5F);
                block.set_allele(1, marker, (*missing++)[is_swapped ? 0 : 1] > 0.5F);
                return;
            }
            const auto weights = Hmm::sum_extensions(*table++, true);
            const double threshold = random != nullptr ? random->sample_uniform() : 0.5;
            const bool is_alt =
                weights[2 * path + 1] > threshold * (weights[2 * path] + weights[2 * path + 1]);
            is_swapped = is_alt != ((block.alleles[0] & marker) != 0);
            if (is_swapped) block.swap_haplotypes(marker);
            path = (2 * path + (is_alt ? 1 : 0)) % Hmm::path_count;
        });
    }
}

}  // namespace imputiq::haplotype
