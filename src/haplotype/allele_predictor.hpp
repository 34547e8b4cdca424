#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "haplotype/sample_model.hpp"
#include "haplotype/window.hpp"

namespace imputiq::haplotype {

/// The probability of the minor allele at each variant of a window, for both haplotypes. Zeros pad
/// it to a multiple of `lane_count`.
using AlleleProbabilities = std::array<std::vector<float>, 2>;

/// Sums a sample's state probabilities over the panel's minor alleles. Both common and rare
/// variants are stored by haplotype, so the cost depends on the states and not on the panel's size.
class AllelePredictor {
public:
    /// Variants within `max_segment_cm` may share their state probabilities.
    AllelePredictor(const Window& window, double max_segment_cm);

    /// `model` has computed its posteriors for `states`, over the whole window. The carriers are
    /// phased as they would be without the `excluded` family.
    void predict(const MosaicStates& states, const SampleModel& model, HaplotypeRange excluded,
                 AlleleProbabilities& probabilities) const;

    /// Calls `visit(variant)` for each minor allele of a panel haplotype.
    void for_each_minor_allele(std::uint32_t haplotype, auto visit) const {
        const auto& rare_variants = rare_variants_[haplotype];
        std::for_each(rare_variants.begin(), rare_variants.end() - 1, visit);
        for (std::size_t segment = 0; segment < segments_.size(); ++segment) {
            for_each_bit(common_alleles_[haplotype * segments_.size() + segment], 0,
                         [&](std::size_t bit) { visit(segments_[segment].common_variants[bit]); });
        }
    }

private:
    /// Consecutive variants, of which at most 32 are common.
    struct Segment {
        double position_cm = 0;
        std::uint32_t first_variant = 0;
        std::vector<std::uint32_t> common_variants;
    };
    /// Where a segment lies between two of a sample's steps.
    struct Location {
        std::uint32_t step = 0;
        std::uint32_t block = 0;
        float fraction = 0;

        [[nodiscard]] float interpolate_weight(const SampleModel& model, std::size_t haplotype,
                                               std::size_t state) const;
    };
    struct VariantMove : CarrierMove {
        std::uint32_t variant = 0;
    };

    struct StateWeights;

    [[nodiscard]] std::vector<Location> locate_segments(const StepSequence& sequence) const;
    void sum_common_alleles(std::size_t segment, std::span<const std::uint32_t> haplotypes,
                            std::span<const float> weights, ConstBits selected,
                            std::span<float> probabilities) const;
    void add_rare_alleles(std::size_t first_segment, std::size_t end_segment,
                          std::span<const std::uint32_t> haplotypes, StateWeights& weights,
                          AlleleProbabilities& probabilities) const;
    void move_carriers(std::span<const Location> locations, const MosaicStates& states,
                       const SampleModel& model, std::uint32_t family,
                       AlleleProbabilities& probabilities) const;

    std::vector<Segment> segments_;
    std::vector<std::uint32_t> variant_segments_;
    /// By haplotype and then segment, so that a state's next segments are in the cache.
    std::vector<Block> common_alleles_;
    /// For each haplotype, the rare variants at which it has the minor allele, ascending, and
    /// then a sentinel.
    std::vector<std::vector<std::uint32_t>> rare_variants_;
    std::vector<VariantMove> moves_;  ///< Sorted by family.
};

}  // namespace imputiq::haplotype
