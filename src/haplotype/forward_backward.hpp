#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "haplotype/li_stephens.hpp"

namespace imputiq::haplotype {

/// The joint distribution of one haplotype's alleles at the `Depth` heterozygotes on each side of a
/// position: [left path][right path], each with the nearest heterozygote in bit 0.
template <std::size_t Depth>
using PhaseTable = std::array<std::array<float, 1U << Depth>, 1U << Depth>;

/// A table before each heterozygote of a sample, and one after the last.
template <std::size_t Depth>
using PhasePosterior = std::vector<PhaseTable<Depth>>;

/// Joins the recursions of both directions. It holds scratch memory for one thread.
template <std::size_t Depth>
class ForwardBackward {
public:
    using Recursion = PathRecursion<Depth>;
    using Values = Recursion::Values;
    using Table = PhaseTable<Depth>;
    static constexpr std::size_t path_count = Recursion::path_count;

    /// The two directions just before one step's emissions.
    struct Junction {
        const Recursion& recursion;
        const Values* forward;
        const Values* backward;
        const Recursion::ByPath& backward_weights;
        std::size_t vector_count;

        /// The likelihood of each haploid combination of a left and a right path.
        [[nodiscard]] Table compute_likelihoods() const {
            Table likelihoods;
            constexpr std::size_t rows = path_count <= 4 ? 2 : 1;
            for (std::size_t first = 0; first < path_count; first += rows) {
                Floats sums[rows][path_count]{};
                for (std::size_t vector = 0; vector < vector_count; ++vector) {
#pragma GCC unroll 2
                    for (std::size_t row = 0; row < rows; ++row) {
                        const Floats prior = recursion.predict(forward[vector], first + row);
#pragma GCC unroll 8
                        for (std::size_t right = 0; right < path_count; ++right) {
                            sums[row][right] += prior * backward[vector].paths[right];
                        }
                    }
                }
#pragma GCC unroll 16
                for (std::size_t index = 0; index < rows * path_count; ++index) {
                    likelihoods[first + index / path_count][index % path_count] =
                        sum_of(sums[index / path_count][index % path_count]);
                }
            }
            return likelihoods;
        }

        [[nodiscard]] Table infer_phase(const Table& likelihoods) const {
            constexpr std::size_t last = path_count - 1;
            std::array<std::array<double, path_count>, path_count> weights;
            double total = 0;
            for (std::size_t left = 0; left < path_count; ++left) {
                for (std::size_t right = 0; right < path_count; ++right) {
                    total += weights[left][right] =
                        double{recursion.weights()[left]} * backward_weights[right] *
                        likelihoods[left][right] * likelihoods[last - left][last - right];
                }
            }
            Table phase;
            const double inverse = 1 / total;
            for (std::size_t left = 0; left < path_count; ++left) {
                for (std::size_t right = 0; right < path_count; ++right) {
                    phase[left][right] = static_cast<float>(weights[left][right] * inverse);
                }
            }
            return phase;
        }

        /// Writes the state probabilities of the two haplotypes, `vector_count` vectors each.
        /// `is_crossed(left, right)` says whether that combination belongs to haplotype 1.
        void compute_posteriors(const Table& likelihoods, const Table& phase, auto is_crossed,
                                Floats* posteriors) const {
            constexpr std::size_t last = path_count - 1;
            constexpr float min_weight = 0.004F;
            std::fill_n(posteriors, 2 * vector_count, Floats{});
            const Recursion local = recursion;
            for (std::size_t left = 0; left < path_count; left += 2) {
                for (std::size_t right = 0; right < path_count; ++right) {
                    const float weight = 2 * phase[left][right];
                    if (weight < min_weight) continue;
                    const std::size_t crossed = is_crossed(left, right) ? 1 : 0;
                    for (std::size_t haplotype = 0; haplotype < 2; ++haplotype) {
                        const std::size_t row = haplotype == crossed ? left : last - left;
                        const std::size_t column = haplotype == crossed ? right : last - right;
                        const float scale = weight / likelihoods[row][column];
                        Floats* sums = posteriors + haplotype * vector_count;
                        for (std::size_t vector = 0, count = vector_count; vector < count;
                             ++vector) {
                            sums[vector] += local.predict(forward[vector], row) *
                                            backward[vector].paths[column] * scale;
                        }
                    }
                }
            }
        }
    };

    /// Calls `visit(step_index, heterozygote_index, junction)` for each step in order, where
    /// heterozygote_index counts the heterozygotes before it. `phase` is empty, or the phase as it
    /// was inferred from other states. Call it inside `dispatch`.
    void run(const CopyingModel& model, const MosaicStates& states, std::span<const Step> steps,
             std::span<const Table> phase, auto&& visit) {
        const std::size_t vector_count = states.vector_count();
        values_.resize(std::max(values_.size(), (steps.size() + 1) * vector_count));
        weights_.resize(steps.size());
        Values* const forward = &values_[steps.size() * vector_count];
        std::fill_n(forward, vector_count, Values{});
        typename Recursion::ByExtension extensions;
        const auto* known = phase.empty() ? nullptr : &extensions;

        Recursion backward_recursion(model, states);
        std::size_t remaining = phase.size();
        for (std::size_t index = steps.size(); index-- > 0;) {
            if (known != nullptr && steps[index].heterozygous != 0) {
                extensions = sum_extensions(phase[--remaining], false);
            }
            Values* const current = &values_[index * vector_count];
            backward_recursion.advance(steps[index], current + vector_count, current, known);
            weights_[index] = backward_recursion.compute_unnormalized_weights();
            backward_recursion.move(steps[index].distance_cm);
        }

        Recursion recursion(model, states);
        std::size_t heterozygote = 0;
        for (std::size_t index = 0; index < steps.size(); ++index) {
            if (index > 0) recursion.move(steps[index].distance_cm);
            visit(index, heterozygote,
                  Junction{recursion, forward, &values_[index * vector_count], weights_[index],
                           vector_count});
            if (steps[index].heterozygous != 0) {
                if (known != nullptr) extensions = sum_extensions(phase[heterozygote], true);
                ++heterozygote;
            }
            recursion.advance(steps[index], forward, forward, known);
        }
    }

    /// The joint distribution of one side's path and the nearest allele on the other side.
    static Recursion::ByExtension sum_extensions(const Table& table, bool from_left) {
        typename Recursion::ByExtension sums{};
        for (std::size_t path = 0; path < path_count; ++path) {
            for (std::size_t other = 0; other < path_count; ++other) {
                sums[2 * path + other % 2] += from_left ? table[path][other] : table[other][path];
            }
        }
        return sums;
    }

private:
    LaneVector<Values> values_;
    std::vector<typename Recursion::ByPath> weights_;
};

}  // namespace imputiq::haplotype
