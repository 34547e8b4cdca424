#include "ancestry/models/copying/pair_chain.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "util/simd.hpp"

namespace imputiq::ancestry::copying {
namespace {

constexpr float inferred_switch_errors_per_cm = 1;
// Floors that keep every state within the range of a float.
constexpr double min_jumps_per_cm = 0.001;
constexpr double min_fraction = 1e-4;

using AncestryArray = std::array<Floats, max_ancestries>;
using PairArray = std::array<Floats, max_ancestries * max_ancestries>;

/// Between windows, a switch error may swap the pair; then each haplotype may resample its
/// ancestry.
struct PairTransition {
    Floats switch_probability;
    float stay_probability;
    float jump_probability;
};

class PairChain {
public:
    PairChain(const PatternGroup& group, const CopyingLikelihoods& likelihoods,
              const MarkerWindows& windows, const PairRates& rates, PairPosteriors& result)
        : likelihoods_(likelihoods),
          windows_(windows),
          result_(result),
          ancestry_count_(result.ancestry_count),
          regularization_(rates.regularization),
          jumps_per_cm_(static_cast<float>(
              std::max((rates.admixture.generations - 1) / 100, min_jumps_per_cm))),
          input_switch_errors_per_cm_(static_cast<float>(rates.switch_errors_per_cm)) {
        for (std::size_t k = 0; k < ancestry_count_; ++k)
            prior_[k] = static_cast<float>(std::max(rates.admixture.fractions[k], min_fraction));
        for (std::size_t lane = 0; lane < group.sample_count; ++lane) {
            present_.first[lane] = 1;
            present_.second[lane] = group.phase[lane] == PhaseSource::haploid ? 0 : 1;
            has_input_phase_[lane] = group.phase[lane] == PhaseSource::from_input ? 1 : 0;
            has_inferred_phase_[lane] = group.phase[lane] == PhaseSource::inferred ? 1 : 0;
        }
    }

    /// Stores the filtered probabilities in `pairs`.
    void run_forward() {
        for (std::size_t a = 0; a < ancestry_count_; ++a)
            for (std::size_t b = 0; b < ancestry_count_; ++b)
                get_state(0)[a * ancestry_count_ + b] = Floats{} + prior_[a] * prior_[b];
        for (UnadmixedPath& path : result_.unadmixed_paths) path = {1, present_.second};
        update_unadmixed_paths(PairTransition{Floats{}, 0, 1}, apply_emissions(0, get_state(0)));
        for (std::size_t w = 1; w < windows_.size(); ++w) {
            const PairTransition step = compute_transition(w);
            swap_pairs(get_state(w - 1), step.switch_probability, get_state(w));
            apply_jumps(get_state(w), step);
            update_unadmixed_paths(step, apply_emissions(w, get_state(w)));
        }
    }

    /// Converts them to smoothed posteriors and accumulates the expected counts.
    void run_backward() {
        std::fill_n(backward_.begin(), ancestry_count_ * ancestry_count_, broadcast(1));
        for (std::size_t w = windows_.size() - 1; w > 0; --w) {
            accumulate_lengths(w);
            apply_emissions(w, backward_.data());
            step_backward(w);
        }
    }

    /// Adds the mixture weight of the unadmixed paths.
    void add_unadmixed_component(const std::vector<float>& weights) {
        if (weights.empty()) return;
        admixed_ = compute_admixed_probability(result_.unadmixed_paths, weights);
        for (Floats& pair : result_.pairs) pair *= admixed_;
        for (Floats& change : result_.changes) change *= admixed_;
        for (std::size_t k = 0; k < ancestry_count_; ++k) {
            const Floats unadmixed = result_.unadmixed_paths[k].posterior * weights[k] * admixed_;
            for (std::size_t w = 0; w < windows_.size(); ++w)
                get_state(w)[k * ancestry_count_ + k] += unadmixed;
        }
    }

    void store_counts() {
        result_.counts.switch_errors = sum_of(switch_errors_ * has_input_phase_);
        result_.counts.informative_cm = sum_of(informative_cm_ * has_input_phase_);
        result_.counts.admixed = compute_statistics(admixed_);
        result_.counts.all_samples = compute_statistics(broadcast(1));
    }

private:
    [[nodiscard]] SufficientStatistics compute_statistics(const Floats& weights) const {
        SufficientStatistics sums{.changes = sum_of(changes_ * weights)};
        for (std::size_t k = 0; k < ancestry_count_; ++k)
            sums.morgans.push_back(sum_of(cm_[k] * weights) / 100);
        return sums;
    }

    Floats* get_state(std::size_t w) {
        return &result_.pairs[w * ancestry_count_ * ancestry_count_];
    }

    [[nodiscard]] PairTransition compute_transition(std::size_t w) const {
        const float gap_cm = windows_[w].gap_cm;
        const auto compute_odd_switch_probability = [&](float per_cm) {
            return (1 - compute_survival(2 * per_cm * gap_cm)) / 2;
        };
        const float stay_probability = compute_survival(jumps_per_cm_ * gap_cm);
        return {
            has_input_phase_ * compute_odd_switch_probability(input_switch_errors_per_cm_) +
                has_inferred_phase_ * compute_odd_switch_probability(inferred_switch_errors_per_cm),
            stay_probability, 1 - stay_probability};
    }

    /// Multiplies by the window's emissions and normalizes. Returns the scale factor.
    Floats apply_emissions(std::size_t w, Floats* pairs) {
        regularization_.regularize_likelihoods(
            w, ancestry_count_, &likelihoods_[w * ancestry_count_], emissions_.data());
        Floats total{};
        for (std::size_t a = 0; a < ancestry_count_; ++a)
            for (std::size_t b = 0; b < ancestry_count_; ++b)
                total += pairs[a * ancestry_count_ + b] *=
                    emissions_[a].first * emissions_[b].second;
        const Floats scale = 1 / total;
        for (std::size_t i = 0; i < ancestry_count_ * ancestry_count_; ++i) pairs[i] *= scale;
        return scale;
    }

    void update_unadmixed_paths(const PairTransition& step, const Floats& scale) {
        for (std::size_t k = 0; k < ancestry_count_; ++k) {
            auto& [prior, posterior] = result_.unadmixed_paths[k];
            const float same_ancestry_probability =
                step.stay_probability + step.jump_probability * prior_[k];
            prior =
                std::max(prior * (same_ancestry_probability * same_ancestry_probability), 1e-100);
            posterior *= emissions_[k].first * emissions_[k].second * scale *
                         (same_ancestry_probability * same_ancestry_probability);
            // Denormal numbers are slow.
            posterior = posterior > 1e-25F ? posterior : Floats{};
        }
    }

    void swap_pairs(const Floats* from, const Floats& switch_probability, Floats* to) const {
        for (std::size_t a = 0; a < ancestry_count_; ++a)
            for (std::size_t b = 0; b < ancestry_count_; ++b)
                to[a * ancestry_count_ + b] =
                    from[a * ancestry_count_ + b] * (1 - switch_probability) +
                    from[b * ancestry_count_ + a] * switch_probability;
    }

    void apply_jumps(Floats* pairs, const PairTransition& step) const {
        for (const auto& [stride, outer_stride] :
             {std::pair{ancestry_count_, std::size_t{1}}, {1, ancestry_count_}}) {
            for (std::size_t other = 0; other < ancestry_count_; ++other) {
                Floats* slice = pairs + other * outer_stride;
                Floats total{};
                for (std::size_t k = 0; k < ancestry_count_; ++k) total += slice[k * stride];
                for (std::size_t k = 0; k < ancestry_count_; ++k)
                    slice[k * stride] = slice[k * stride] * step.stay_probability +
                                        total * (step.jump_probability * prior_[k]);
            }
        }
    }

    /// Averages `backward_` over a resampled ancestry on the first haplotype, the second, and both.
    Floats average_over_jumps() {
        Floats both{};
        for (std::size_t k = 0; k < ancestry_count_; ++k) {
            Floats first{};
            Floats second{};
            for (std::size_t new_ancestry = 0; new_ancestry < ancestry_count_; ++new_ancestry) {
                first += backward_[new_ancestry * ancestry_count_ + k] * prior_[new_ancestry];
                second += backward_[k * ancestry_count_ + new_ancestry] * prior_[new_ancestry];
            }
            first_jumped_[k] = first;
            second_jumped_[k] = second;
            both += first * prior_[k];
        }
        return both;
    }

    /// Propagates `backward_` from window w to w - 1, and completes the posterior of w - 1.
    void step_backward(std::size_t w) {
        const auto [switch_probability, stay_probability, jump_probability] = compute_transition(w);
        const Floats both_jumped = average_over_jumps() * jump_probability;
        Floats* previous = get_state(w - 1);
        Floats total{}, changes{}, switch_errors{}, mixed_ancestry{};
        for (std::size_t a = 0; a < ancestry_count_; ++a) {
            for (std::size_t b = 0; b < ancestry_count_; ++b) {
                const Floats first_stays = backward_[a * ancestry_count_ + b] * stay_probability +
                                           second_jumped_[a] * jump_probability;
                const Floats second_stays = backward_[a * ancestry_count_ + b] * stay_probability +
                                            first_jumped_[b] * jump_probability;
                const Floats first_jumps = first_jumped_[b] * stay_probability + both_jumped;
                const Floats second_jumps = second_jumped_[a] * stay_probability + both_jumped;
                const Floats backward_term = after_jump_[a * ancestry_count_ + b] =
                    first_stays * stay_probability + first_jumps * jump_probability;
                const Floats swapped = previous[b * ancestry_count_ + a] * switch_probability;
                const Floats forward_term =
                    previous[a * ancestry_count_ + b] * (1 - switch_probability) + swapped;
                total += forward_term * backward_term;
                // Resampling the same ancestry is not counted as a change.
                changes +=
                    forward_term * ((first_jumps - first_stays * prior_[a]) * present_.first +
                                    (second_jumps - second_stays * prior_[b]) * present_.second);
                if (a == b) continue;
                switch_errors += swapped * backward_term;
                mixed_ancestry += forward_term * backward_term;
            }
        }
        const Floats scale = 1 / total;
        changes_ += result_.changes[w] = changes * jump_probability * scale;
        switch_errors_ += switch_errors * scale;
        informative_cm_ += mixed_ancestry * scale * windows_[w].gap_cm;
        swap_pairs(after_jump_.data(), switch_probability, backward_.data());
        for (std::size_t i = 0; i < ancestry_count_ * ancestry_count_; ++i)
            previous[i] *= backward_[i] * scale;
    }

    void accumulate_lengths(std::size_t w) {
        const Floats* pairs = get_state(w);
        for (std::size_t k = 0; k < ancestry_count_; ++k) {
            Floats copies{};
            for (std::size_t other = 0; other < ancestry_count_; ++other)
                copies += pairs[k * ancestry_count_ + other] * present_.first +
                          pairs[other * ancestry_count_ + k] * present_.second;
            cm_[k] += copies * windows_[w].gap_cm;
        }
    }

    const CopyingLikelihoods& likelihoods_;
    const MarkerWindows& windows_;
    PairPosteriors& result_;
    std::size_t ancestry_count_;
    const Regularization& regularization_;
    float jumps_per_cm_;
    float input_switch_errors_per_cm_;
    std::array<float, max_ancestries> prior_{};
    // Lane indicators (1 or 0) of haplotype presence and phase status.
    FloatPair present_;
    Floats has_input_phase_{}, has_inferred_phase_{};
    // The backward probabilities and their intermediate terms.
    PairArray backward_{}, after_jump_{};
    AncestryArray first_jumped_{}, second_jumped_{};
    std::array<FloatPair, max_ancestries> emissions_{};
    AncestryArray cm_{};
    Floats changes_{}, switch_errors_{}, informative_cm_{};
    Floats admixed_ = broadcast(1);
};

}  // namespace

void PairCounts::add(const PairCounts& other) {
    all_samples.add(other.all_samples);
    admixed.add(other.admixed);
    switch_errors += other.switch_errors;
    informative_cm += other.informative_cm;
}

PairPosteriors compute_pair_posteriors(const PatternGroup& group,
                                       const CopyingLikelihoods& likelihoods,
                                       const MarkerWindows& windows, const PairRates& rates) {
    const std::size_t ancestry_count = rates.admixture.fractions.size();
    PairPosteriors result{.ancestry_count = ancestry_count};
    result.pairs.resize(windows.size() * ancestry_count * ancestry_count);
    result.changes.resize(windows.size());
    result.unadmixed_paths.resize(ancestry_count);
    PairChain chain(group, likelihoods, windows, rates, result);
    dispatch([&] {
        chain.run_forward();
        chain.run_backward();
        chain.add_unadmixed_component(rates.unadmixed);
        chain.store_counts();
    });
    return result;
}

}  // namespace imputiq::ancestry::copying
