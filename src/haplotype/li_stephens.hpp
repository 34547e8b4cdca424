#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "haplotype/copying_model.hpp"
#include "haplotype/mosaic_states.hpp"

namespace imputiq::haplotype {

/// Markers of one block that the model treats as one position, with no switch between them.
struct Step {
    std::uint32_t block = 0;
    Block homozygous = 0;    ///< The markers at which both haplotypes have the sample's one allele.
    Block heterozygous = 0;  ///< At most one marker.
    Block missing = 0;       ///< The markers with no call.
    Block alleles = 0;       ///< At the homozygous markers.
    float distance_cm = 0;   ///< From the previous step.
};

/// The Li-Stephens recursion for a diploid sample of unknown phase, in one direction.
///
/// A path is one haplotype's alleles at the `Depth` heterozygotes that were passed last, the
/// latest in bit 0; the other haplotype follows the complementary path. Each path has a haploid
/// distribution over the states, and paths that differ only further back are averaged. The cost is
/// therefore linear in the states, and the result exact for up to `Depth` heterozygotes.
/// Everything here is meant to be inlined into a `dispatch` kernel.
template <std::size_t Depth>
class PathRecursion {
public:
    static constexpr std::size_t path_count = std::size_t{1} << Depth;
    using ByPath = std::array<float, path_count>;
    /// By the path before a heterozygote and the allele there: index 2 * path + allele.
    using ByExtension = std::array<float, 2 * path_count>;

    /// Eight states on each path.
    struct alignas(32) Values {
        Floats paths[path_count];
    };

    PathRecursion(const CopyingModel& model, const MosaicStates& states)
        : model_(model), states_(states), vector_count_(states.vector_count()) {
        const std::size_t last_count = states.state_count() - lane_count * (vector_count_ - 1);
        for (std::size_t lane = 0; lane < last_count; ++lane) last_vector_mask_[lane] = 1;
        weights_.fill(1.0F / path_count);
    }

    /// The probability of each path given the markers passed.
    [[nodiscard]] const ByPath& weights() const { return weights_; }

    /// The weights that go with the last step's values, which are normalized only by `predict`.
    [[nodiscard]] ByPath compute_unnormalized_weights() const {
        ByPath weights;
        for (std::size_t path = 0; path < path_count; ++path) {
            weights[path] =
                weights_[path] * inverse_sums_[path] * inverse_sums_[path_count - 1 - path];
        }
        return weights;
    }

    /// Sets the distance from the last step to the next. Without it the next step is the first.
    void move(float distance_cm) {
        const float switch_probability = model_.compute_switch_probability(distance_cm);
        // Haplotypes that were not selected as states keep their share of the switches.
        offset_ = switch_probability / static_cast<float>(states_.candidate_count());
        for (std::size_t path = 0; path < path_count; ++path) {
            scales_[path] = (1 - switch_probability) * inverse_sums_[path];
        }
    }

    /// The distribution at the next step, before its emissions, from the last step's `values`.
    [[nodiscard]] Floats predict(const Values& values, std::size_t path) const {
        return values.paths[path] * scales_[path] + offset_;
    }

    /// Passes `step`; `next` may be `previous`. `extension_weights` is the distribution of the
    /// phase if that is known from elsewhere, or null to infer it from these states.
    void advance(const Step& step, const Values* previous, Values* next,
                 const ByExtension* extension_weights) {
        if (step.heterozygous == 0) {
            const ByExtension sums = emit_homozygotes<false>(step, previous, next);
            for (std::size_t path = 0; path < path_count; ++path) {
                inverse_sums_[path] = 1 / sums[2 * path];
                weights_[path] *= sums[2 * path] * sums[2 * (path_count - 1 - path)];
            }
        } else {
            extend_paths(step, emit_homozygotes<true>(step, previous, next), extension_weights,
                         next);
        }
        float total = 0;
        for (const float weight : weights_) total += weight;
        // The floor lets a path recover however badly it once fitted.
        for (float& weight : weights_) weight = weight / total + 1e-9F;
    }

private:
    /// Returns each path's sum, apart for states with REF and ALT at the heterozygote.
    template <bool HasHeterozygote>
    ByExtension emit_homozygotes(const Step step, const Values* previous, Values* next) const {
        const Words* alleles = states_.get_alleles(step.block);
        const Floats one = Floats{} + 1;
        const Floats mismatch = one * model_.mismatch_probability;
        const PathRecursion local = *this;  // Stores through `next` cannot alias a copy.
        Floats sums[path_count][2]{};
        const auto update = [&](std::size_t vector, const Floats& mask) {
            const Words difference = (alleles[vector] ^ step.alleles) & step.homozygous;
            // More than two mismatches count as two.
            const Floats penalty =
                (difference & (difference - 1)) == 0 ? mismatch : mismatch * mismatch;
            const Floats emission = difference == 0 ? mask : mask * penalty;
            const auto is_ref = (alleles[vector] & step.heterozygous) == 0;
#pragma GCC unroll 8
            for (std::size_t path = 0; path < path_count; ++path) {
                const Floats value = local.predict(previous[vector], path) * emission;
                next[vector].paths[path] = value;
                sums[path][0] += is_ref || !HasHeterozygote ? value : Floats{};
                if (HasHeterozygote) sums[path][1] += is_ref ? Floats{} : value;
            }
        };
        for (std::size_t vector = 0; vector + 1 < local.vector_count_; ++vector)
            update(vector, one);
        update(vector_count_ - 1, last_vector_mask_);
        ByExtension totals{};
#pragma GCC unroll 8
        for (std::size_t path = 0; path < path_count; ++path) {
            totals[2 * path] = sum_of(sums[path][0]);
            if (HasHeterozygote) totals[2 * path + 1] = sum_of(sums[path][1]);
        }
        return totals;
    }

    void extend_paths(const Step step, const ByExtension& sums, const ByExtension* known_weights,
                      Values* values) {
        const float mismatch = model_.mismatch_probability;
        ByExtension likelihoods;
        ByExtension weights;
        for (std::size_t index = 0; index < sums.size(); ++index) {
            likelihoods[index] = sums[index] + mismatch * sums[index ^ 1];
        }
        for (std::size_t index = 0; index < sums.size(); ++index) {
            weights[index] = known_weights != nullptr ? (*known_weights)[index] + 1e-9F
                                                      : weights_[index / 2] * likelihoods[index] *
                                                            likelihoods[sums.size() - 1 - index];
        }
        ByExtension factors;
        for (std::size_t path = 0; path < path_count; ++path) {
            weights_[path] = weights[path] + weights[path_count + path];
            for (const std::size_t index : {path, path_count + path}) {
                factors[index] = weights[index] / weights_[path] / likelihoods[index];
            }
        }
        inverse_sums_.fill(1);

        const Words* alleles = states_.get_alleles(step.block);
        const Floats one = Floats{} + 1;
        for (std::size_t vector = 0, count = vector_count_; vector < count; ++vector) {
            const auto is_ref = (alleles[vector] & step.heterozygous) == 0;
            const Floats emissions[2]{is_ref ? one : one * mismatch, is_ref ? one * mismatch : one};
            Floats parents[path_count];
#pragma GCC unroll 8
            for (std::size_t path = 0; path < path_count; ++path)
                parents[path] = values[vector].paths[path];
#pragma GCC unroll 8
            for (std::size_t path = 0; path < path_count; ++path) {
                values[vector].paths[path] =
                    (parents[path / 2] * factors[path] +
                     parents[(path_count + path) / 2] * factors[path_count + path]) *
                    emissions[path % 2];
            }
        }
    }

    alignas(32) Floats last_vector_mask_{};
    CopyingModel model_;
    const MosaicStates& states_;
    std::size_t vector_count_;
    ByPath weights_;
    ByPath inverse_sums_{};
    ByPath scales_{};
    float offset_ = 1;
};

}  // namespace imputiq::haplotype
