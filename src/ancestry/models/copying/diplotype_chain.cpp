#include "ancestry/models/copying/diplotype_chain.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "util/simd.hpp"

namespace imputiq::ancestry::copying {
namespace {

// Consecutive homozygous markers share one step, limited so that donors can switch in long runs.
constexpr double max_step_cm = 0.05;
constexpr float min_step_gap_cm = 1e-4F;
constexpr float homozygote_mismatch = 0.01F;
// At a heterozygote, the allele frequency has the weight of this many donors, and at least 1%.
constexpr float frequency_donor_count = 3;
constexpr float min_frequency_weight = 0.01F;
constexpr double min_path_weight = 1e-9;
// The backward states of one chunk are stored. The backward pass starts in the chunk's right flank.
constexpr std::size_t chunk_step_count = 384;
constexpr std::size_t flank_step_count = 48;

/// A path is a haplotype's allele at the last heterozygote passed.
using ByPath = std::array<float, 2>;
/// [path][allele at the next heterozygote]
using ByExtension = std::array<ByPath, 2>;

/// One haplotype's distribution over its donors, for each path: REF in `first`, ALT in `second`.
class HaploidRecursion {
public:
    HaploidRecursion(const DonorSlots& donors, std::span<const std::uint32_t> excluded_owners)
        : donors_(donors),
          excluded_owners_(excluded_owners),
          allowed_(donors.vector_count),
          states_(donors.vector_count) {}

    /// Makes the next step the first.
    void restart() {
        scales_ = {};
        previous_ = states_.data();
    }

    /// Applies a transition over `gap_cm` and the step's homozygotes. Calls `visit(vector, states)`
    /// between the two. Returns the likelihood of each extension; of each path in column 0, if the
    /// step has no heterozygote. `frequency` is that of ALT there.
    [[gnu::always_inline]] ByExtension advance(const PhasingStep& step, float gap_cm,
                                               float frequency, auto visit) {
        load_block(step.marker / max_window_markers);
        const float stay = compute_survival(donors_.switches_per_cm * gap_cm);
        const float jump = (1 - stay) / allowed_count_;
        const ByPath stay_factors{stay * scales_[0], stay * scales_[1]};
        const Floats one = broadcast(1);
        const Floats mismatch = broadcast(homozygote_mismatch);
        const PhasingStep masks = step;  // Stores through `states` cannot alias a copy.
        const FloatPair* previous = std::exchange(previous_, states_.data());
        FloatPair* states = states_.data();
        const Words* patterns = patterns_;
        const Floats* allowed = allowed_.data();
        FloatPair total, alt;
        for (std::size_t vector = 0, count = states_.size(); vector < count; ++vector) {
            FloatPair state{(previous[vector].first * stay_factors[0] + jump) * allowed[vector],
                            (previous[vector].second * stay_factors[1] + jump) * allowed[vector]};
            visit(vector, state);
            const Words difference = (patterns[vector] ^ masks.alleles) & masks.homozygous_mask;
            const Floats emission = difference == 0 ? one : mismatch;
            const auto is_ref = (patterns[vector] & masks.heterozygous_mask) == 0;
            total.first += states[vector].first = state.first *= emission;
            total.second += states[vector].second = state.second *= emission;
            alt.first += is_ref ? Floats{} : state.first;
            alt.second += is_ref ? Floats{} : state.second;
        }
        const ByPath totals{sum_of(total.first), sum_of(total.second)};
        scales_ = {1 / totals[0], 1 / totals[1]};
        if (step.heterozygous_mask == 0) return {{{totals[0]}, {totals[1]}}};
        const ByPath alts{sum_of(alt.first), sum_of(alt.second)};
        mismatches_ = {frequency_weight_ * (1 - frequency), frequency_weight_ * frequency};
        for (std::size_t path = 0; path < 2; ++path) {
            const float match = 1 - frequency_weight_;
            likelihoods_[path] = {
                match * (totals[path] - alts[path]) + mismatches_[0] * totals[path],
                match * alts[path] + mismatches_[1] * totals[path]};
        }
        return likelihoods_;
    }

    /// Passes the heterozygote of the last step, given the posterior `weights` of the extensions.
    /// The new states are written to `destination`, unless that is null.
    [[gnu::always_inline]] void extend_paths(const PhasingStep& step, const ByExtension& weights,
                                             FloatPair* destination) {
        ByExtension factors;
        for (std::size_t path = 0; path < 2; ++path)
            for (std::size_t allele = 0; allele < 2; ++allele)
                factors[path][allele] = weights[path][allele] /
                                        (weights[0][allele] + weights[1][allele]) /
                                        likelihoods_[path][allele];
        const FloatPair mismatch{broadcast(mismatches_[0]), broadcast(mismatches_[1])};
        const FloatPair match{mismatch.first + (1 - frequency_weight_),
                              mismatch.second + (1 - frequency_weight_)};
        const std::uint32_t heterozygous_mask = step.heterozygous_mask;
        const FloatPair* states = states_.data();
        const Words* patterns = patterns_;
        if (destination == nullptr) destination = states_.data();
        for (std::size_t vector = 0, count = states_.size(); vector < count; ++vector) {
            const FloatPair state = states[vector];
            const auto is_ref = (patterns[vector] & heterozygous_mask) == 0;
            destination[vector].first =
                (state.first * factors[0][0] + state.second * factors[1][0]) *
                (is_ref ? match.first : mismatch.first);
            destination[vector].second =
                (state.first * factors[0][1] + state.second * factors[1][1]) *
                (is_ref ? mismatch.second : match.second);
        }
        previous_ = destination;
        scales_ = {1, 1};
    }

private:
    [[gnu::always_inline]] void load_block(std::size_t block) {
        const Words* patterns = &donors_.patterns[block * donors_.vector_count];
        if (std::exchange(patterns_, patterns) == patterns) return;
        const Words* owners = &donors_.owners[block * donors_.vector_count];
        Floats counts{};
        for (Floats& allowed : allowed_) {
            allowed = broadcast(1);
            for (const std::uint32_t owner : excluded_owners_)
                allowed = *owners == owner ? Floats{} : allowed;
            counts += allowed;
            ++owners;
        }
        allowed_count_ = sum_of(counts);
        frequency_weight_ = std::max(
            min_frequency_weight, frequency_donor_count / (frequency_donor_count + allowed_count_));
        // Without donors, one slot carries the probability mass. Its alleles have no weight.
        if (allowed_count_ == 0) allowed_.front()[0] = allowed_count_ = 1;
    }

    const DonorSlots& donors_;
    std::span<const std::uint32_t> excluded_owners_;
    const Words* patterns_ = nullptr;  ///< of the current block
    LaneVector<Floats> allowed_;       ///< 1 for each usable slot of that block
    float allowed_count_ = 0;
    float frequency_weight_ = 0;
    LaneVector<FloatPair> states_;
    const FloatPair* previous_ = states_.data();
    ByPath scales_{};      ///< normalize `previous_`
    ByPath mismatches_{};  ///< by allele: its emission probability from a donor with the other
    ByExtension likelihoods_{};
};

/// The normalized probability of each extension of the first haplotype. The second haplotype has
/// the complementary path and allele. Returns the normalizing constant too.
std::pair<ByExtension, double> join_haplotypes(const ByPath& path_weights,
                                               const ByPath& allele_weights, float trans_prior,
                                               const ByExtension& first,
                                               const ByExtension& second) {
    std::array<std::array<double, 2>, 2> products{};
    double total = 0;
    for (std::size_t path = 0; path < 2; ++path)
        for (std::size_t allele = 0; allele < 2; ++allele)
            total += products[path][allele] = double{path_weights[path]} * allele_weights[allele] *
                                              (path != allele ? trans_prior : 1 - trans_prior) *
                                              first[path][allele] * second[1 - path][1 - allele];
    ByExtension weights;
    for (std::size_t path = 0; path < 2; ++path)
        for (std::size_t allele = 0; allele < 2; ++allele)
            weights[path][allele] =
                static_cast<float>(products[path][allele] / total + min_path_weight);
    return {weights, total};
}

/// Both haplotypes in one direction. With the same donors, they share one haploid recursion.
class DiploidRecursion {
public:
    DiploidRecursion(DiplotypeChain::DonorPair donors,
                     std::span<const std::uint32_t> excluded_owners)
        : second_offset_(donors[0]->vector_count) {
        haplotypes_.reserve(2);
        haplotypes_.emplace_back(*donors[0], excluded_owners);
        if (donors[0] != donors[1]) haplotypes_.emplace_back(*donors[1], excluded_owners);
    }

    void restart() {
        for (HaploidRecursion& haplotype : haplotypes_) haplotype.restart();
        weights_ = {0.5F, 0.5F};
    }

    /// Of the first haplotype's paths.
    [[nodiscard]] const ByPath& weights() const { return weights_; }

    /// Passes `step`, and returns its likelihood. The states after a heterozygote are written to
    /// `destination`, unless that is null.
    [[gnu::always_inline]] double advance(const PhasingStep& step, float gap_cm, float trans_prior,
                                          FloatPair* destination) {
        for (std::size_t h = 0; h < haplotypes_.size(); ++h)
            likelihoods_[h] = haplotypes_[h].advance(step, gap_cm, step.frequencies[h],
                                                     [](std::size_t, const FloatPair&) {});
        return update_weights(step, trans_prior, destination);
    }

    /// Passes a heterozygote forward, and joins the opposite direction's result for it in `phase`.
    [[gnu::always_inline]] double advance_and_join(const PhasingStep& step,
                                                   const FloatPair* opposite_states,
                                                   const ByPath& opposite_weights,
                                                   HeterozygotePhase& phase) {
        std::array<ByExtension, 2> overlaps;
        for (std::size_t h = 0; h < haplotypes_.size(); ++h) {
            const FloatPair* opposite = opposite_states + h * second_offset_;
            FloatPair from_ref, from_alt;
            likelihoods_[h] = haplotypes_[h].advance(
                step, step.gap_cm, step.frequencies[h],
                [&](std::size_t vector, const FloatPair& state) {
                    from_ref.first += state.first * opposite[vector].first;
                    from_ref.second += state.first * opposite[vector].second;
                    from_alt.first += state.second * opposite[vector].first;
                    from_alt.second += state.second * opposite[vector].second;
                });
            overlaps[h] = {{{sum_of(from_ref.first), sum_of(from_ref.second)},
                            {sum_of(from_alt.first), sum_of(from_alt.second)}}};
        }
        const ByExtension posterior = join_haplotypes(weights_, opposite_weights, step.trans_prior,
                                                      overlaps[0], overlaps[haplotypes_.size() - 1])
                                          .first;
        phase = {posterior[0][1] + posterior[1][1], posterior[0][1] + posterior[1][0]};
        return update_weights(step, step.trans_prior, nullptr);
    }

private:
    [[gnu::always_inline]] double update_weights(const PhasingStep& step, float trans_prior,
                                                 FloatPair* destination) {
        const ByExtension& first = likelihoods_[0];
        const ByExtension& second = likelihoods_[haplotypes_.size() - 1];
        if (step.heterozygous_mask == 0) {
            const double ref = double{weights_[0]} * first[0][0] * second[1][0];
            const double alt = double{weights_[1]} * first[1][0] * second[0][0];
            weights_ = {static_cast<float>(ref / (ref + alt) + min_path_weight),
                        static_cast<float>(alt / (ref + alt) + min_path_weight)};
            return ref + alt;
        }
        auto [weights, likelihood] = join_haplotypes(weights_, {1, 1}, trans_prior, first, second);
        weights_ = {weights[0][0] + weights[1][0], weights[0][1] + weights[1][1]};
        for (std::size_t h = 0; h < haplotypes_.size(); ++h) {
            haplotypes_[h].extend_paths(
                step, weights, destination != nullptr ? destination + h * second_offset_ : nullptr);
            weights = {{{weights[1][1], weights[1][0]}, {weights[0][1], weights[0][0]}}};
        }
        return likelihood;
    }

    std::vector<HaploidRecursion> haplotypes_;
    std::size_t second_offset_;  ///< of the second haplotype in stored states
    std::array<ByExtension, 2> likelihoods_{};
    ByPath weights_{0.5F, 0.5F};
};

}  // namespace

DonorSlots::DonorSlots(std::size_t slot_count, std::size_t block_count)
    : vector_count(std::max<std::size_t>(1, (slot_count + lane_count - 1) / lane_count)),
      patterns(block_count * vector_count),
      owners(patterns.size(), Words{} + no_owner) {}

std::vector<PhasingStep> build_phasing_steps(std::span<const WindowPatterns> blocks,
                                             std::size_t lane, MarkerRange markers,
                                             std::span<const double> cm) {
    std::vector<PhasingStep> steps;
    double previous_cm = -1e3;
    std::uint32_t homozygous_mask = 0;
    for (std::uint32_t marker = markers.begin; marker < markers.end; ++marker) {
        const std::uint32_t bit = 1U << marker % max_window_markers;
        const auto& [first, second, called_mask] = blocks[marker / max_window_markers];
        const std::uint32_t heterozygous_mask = (first[lane] ^ second[lane]) & bit;
        homozygous_mask |= called_mask[lane] & bit & ~heterozygous_mask;
        if (heterozygous_mask == 0 && bit << 1 != 0 && marker + 1 < markers.end &&
            cm[marker] - previous_cm < max_step_cm)
            continue;
        const auto gap_cm = static_cast<float>(cm[marker] - std::exchange(previous_cm, cm[marker]));
        steps.push_back({marker, std::exchange(homozygous_mask, 0), heterozygous_mask, first[lane],
                         std::max(gap_cm, min_step_gap_cm)});
    }
    return steps;
}

void DiplotypeChain::select_sample(std::size_t sample, std::span<const PanelDuplicate> duplicates) {
    excluded_owners_ = {DonorSlots::no_owner, static_cast<std::uint32_t>(sample)};
    for (const PanelDuplicate& duplicate : duplicates)
        if (duplicate.sample == sample)
            excluded_owners_.push_back(static_cast<std::uint32_t>(duplicate.reference_sample));
}

std::vector<HeterozygotePhase> DiplotypeChain::infer_phase(DonorPair donors,
                                                           std::span<const PhasingStep> steps) {
    const std::size_t stride =
        donors[0]->vector_count + (donors[0] != donors[1] ? donors[1]->vector_count : 0);
    backward_states_.resize(
        std::max(backward_states_.size(), std::min(chunk_step_count, steps.size()) * stride));
    std::vector<HeterozygotePhase> phases(steps.size());
    std::vector<ByPath> backward_weights(chunk_step_count);
    DiploidRecursion forward(donors, excluded_owners_);
    DiploidRecursion backward(donors, excluded_owners_);
    double mantissa = 1;
    log2_likelihood_ = 0;
    for (std::size_t begin = 0; begin < steps.size(); begin += chunk_step_count) {
        const std::size_t end = std::min(begin + chunk_step_count, steps.size());
        const std::size_t flank_end = std::min(end + flank_step_count, steps.size());
        std::size_t stored_count = 0;
        backward.restart();
        dispatch([&] {
            float trans_prior = 0.5F;
            for (std::size_t index = flank_end; index-- > begin;) {
                const bool is_heterozygous = steps[index].heterozygous_mask != 0;
                const bool is_stored = is_heterozygous && index < end;
                backward.advance(steps[index], index + 1 < flank_end ? steps[index + 1].gap_cm : 1,
                                 trans_prior,
                                 is_stored ? &backward_states_[stored_count * stride] : nullptr);
                if (is_stored) backward_weights[stored_count++] = backward.weights();
                if (is_heterozygous) trans_prior = steps[index].trans_prior;
            }
            for (std::size_t index = begin; index < end; ++index) {
                const PhasingStep& step = steps[index];
                if (step.heterozygous_mask == 0) {
                    mantissa *= forward.advance(step, step.gap_cm, 0.5F, nullptr);
                } else {
                    --stored_count;
                    mantissa *=
                        forward.advance_and_join(step, &backward_states_[stored_count * stride],
                                                 backward_weights[stored_count], phases[index]);
                }
                int shift = 0;
                mantissa = std::frexp(mantissa, &shift);
                log2_likelihood_ += shift;
            }
        });
    }
    return phases;
}

}  // namespace imputiq::ancestry::copying
