#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "haplotype/forward_backward.hpp"
#include "haplotype/steps.hpp"
#include "util/random.hpp"

namespace imputiq::haplotype {

enum class PhaseStatus : std::uint8_t { unphased, phased, haploid };

struct TargetSample {
    PhaseStatus status = PhaseStatus::unphased;
    /// The best estimate first. Any others are sampled, and widen the selection of states.
    std::vector<Diplotype> phasings;
};

/// The hidden Markov model of one sample at a time. It holds scratch memory for one thread.
/// Haplotypes 0 and 1 of its results are those of the sample's first phasing.
class SampleModel {
public:
    /// Tracking three heterozygotes in each direction is no more accurate than two.
    static constexpr std::size_t phase_depth = 2;

    /// Infers the phase of an unphased sample, and the state probabilities at missing calls.
    void infer_phase(const CopyingModel& model, const MosaicStates& states,
                     std::span<const double> markers_cm, const TargetSample& sample);

    /// After infer_phase: the probability of ALT on each haplotype at each missing call, in order.
    [[nodiscard]] std::span<const std::array<float, 2>> missing_probabilities() const {
        return missing_probabilities_;
    }

    /// After infer_phase: gives the sample its most probable phasing, and one that is sampled.
    void update_phasings(RandomGenerator& random, TargetSample& sample) const;

    /// Makes the next compute_posteriors infer the phase from its own states.
    void discard_phase() { inferred_phase_.clear(); }

    /// Computes state probabilities from `first_cm` to `last_cm`. For an unphased sample they are
    /// averaged over the phase that the last call of infer_phase found, with any other states.
    void compute_posteriors(const CopyingModel& model, const MosaicStates& states,
                            std::span<const double> markers_cm, const TargetSample& sample,
                            double first_cm, double last_cm);

    /// After compute_posteriors: its steps, and the state probabilities at each.
    [[nodiscard]] const StepSequence& sequence() const { return sequence_; }
    [[nodiscard]] const Floats* get_posteriors(std::size_t step, std::size_t haplotype) const {
        return &posteriors_[(2 * step + haplotype) * vector_count_];
    }

private:
    enum class Task : std::uint8_t { infer_phase, compute_posteriors };

    void run_task(Task task, const CopyingModel& model, const MosaicStates& states,
                  const TargetSample& sample);
    template <std::size_t Depth>
    void run_hmm(ForwardBackward<Depth>& hmm, PhasePosterior<Depth>& phase, Task task,
                 const CopyingModel& model, const MosaicStates& states);
    [[nodiscard]] bool is_crossed(std::size_t heterozygote, std::size_t depth, std::size_t left,
                                  std::size_t right) const;
    void add_missing_probabilities(const Step& step, const MosaicStates& states);
    void choose_phasing(RandomGenerator* random, PhaseStatus status, Diplotype& phasing) const;

    StepSequence sequence_;
    std::vector<std::uint8_t> first_alleles_;  ///< Of haplotype 0, at each heterozygote.
    ForwardBackward<1> phased_hmm_;
    ForwardBackward<phase_depth> unphased_hmm_;
    PhasePosterior<1> known_phase_;
    PhasePosterior<phase_depth> inferred_phase_;
    std::size_t vector_count_ = 0;
    LaneVector<Floats> posteriors_;
    std::vector<std::array<float, 2>> missing_probabilities_;
};

}  // namespace imputiq::haplotype
