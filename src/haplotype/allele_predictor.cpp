#include "haplotype/allele_predictor.hpp"

#include <algorithm>
#include <cstring>

#include "util/parallel.hpp"
#include "util/simd.hpp"

namespace imputiq::haplotype {
namespace {

/// The bits of each byte, as 0 or 1.
alignas(32) constexpr auto byte_indicators = [] {
    std::array<std::array<float, lane_count>, 256> table{};
    for (std::size_t byte = 0; byte < table.size(); ++byte) {
        for (std::size_t bit = 0; bit < lane_count; ++bit)
            table[byte][bit] = static_cast<float>(byte >> bit & 1);
    }
    return table;
}();

}  // namespace

AllelePredictor::AllelePredictor(const Window& window, double max_segment_cm)
    : rare_variants_(window.panel.haplotype_count) {
    for (std::uint32_t index = 0; index < window.variants.size(); ++index) {
        const Variant& variant = *window.variants[index];
        if (segments_.empty() || segments_.back().common_variants.size() == block_markers ||
            variant.position_cm - window.variants[segments_.back().first_variant]->position_cm >
                max_segment_cm) {
            segments_.push_back({.first_variant = index});
        }
        Segment& segment = segments_.back();
        segment.position_cm =
            (window.variants[segment.first_variant]->position_cm + variant.position_cm) / 2;
        variant_segments_.push_back(static_cast<std::uint32_t>(segments_.size() - 1));
        if (!variant.panel.carrier_bits.empty()) segment.common_variants.push_back(index);
        for (const std::uint32_t haplotype : variant.panel.carriers)
            rare_variants_[haplotype].push_back(index);
        for (const CarrierMove& move : variant.carrier_moves) moves_.push_back({move, index});
    }
    for (auto& variants : rare_variants_) variants.push_back(UINT32_MAX);
    std::ranges::stable_sort(moves_, {}, &VariantMove::family);
    common_alleles_.resize(window.panel.haplotype_count * segments_.size());
    parallel_for_ranges(segments_.size(), 16, [&](std::size_t first, std::size_t end) {
        HaplotypeMatrix tile(window.panel.haplotype_count, end - first);
        for (std::size_t segment = first; segment < end; ++segment) {
            std::size_t marker = 0;
            for (const std::uint32_t index : segments_[segment].common_variants) {
                window.variants[index]->panel.toggle_carriers(get_marker_bit(marker++),
                                                              tile.row(segment - first));
            }
        }
        for (std::size_t haplotype = 0; haplotype < tile.haplotype_count(); ++haplotype) {
            for (std::size_t segment = first; segment < end; ++segment) {
                common_alleles_[haplotype * segments_.size() + segment] =
                    tile.row(segment - first)[haplotype];
            }
        }
    });
}

/// The state probabilities at a run of consecutive segments, over which no state changes its
/// haplotype.
struct AllelePredictor::StateWeights {
    static constexpr std::size_t max_segment_count = 8;

    /// The rare variants of a state's haplotype that have not been passed.
    struct RareCursor {
        std::uint32_t haplotype = UINT32_MAX;
        const std::uint32_t* next = nullptr;
    };

    explicit StateWeights(const MosaicStates& states)
        : padded_count(states.vector_count() * lane_count),
          // Less than the mean weight, so one state exceeds it.
          min_weight(0.7F / static_cast<float>(std::max<std::size_t>(states.state_count(), 350))),
          values(2 * max_segment_count * padded_count),
          selected(count_words(padded_count)),
          selected_in_run(selected.size()),
          cursors(states.state_count()) {}

    /// `offset` counts from the run's first segment.
    std::span<float> get_values(std::size_t offset, std::size_t haplotype) {
        return std::span(values).subspan((2 * offset + haplotype) * padded_count, padded_count);
    }

    /// Writes the weights between `left` and `right` to `output`, and selects their states.
    void interpolate(const Floats* left, const Floats* right, float fraction,
                     std::span<float> output) {
        const Floats threshold = broadcast(min_weight);
        const std::size_t vector_count = padded_count / lane_count;
        for (std::size_t word = 0; word < selected.size(); ++word) {
            Word bits = 0;
            const std::size_t first = word * lane_count;
            for (std::size_t vector = std::min(first + lane_count, vector_count);
                 vector-- > first;) {
                const Floats weights = left[vector] + (right[vector] - left[vector]) * fraction;
                std::memcpy(&output[vector * lane_count], &weights, sizeof weights);
                bits = bits << lane_count | compare_greater(weights, threshold);
            }
            selected[word] = bits;
            selected_in_run[word] |= bits;
        }
    }

    std::size_t padded_count;
    float min_weight;
    LaneVector<float> values;
    std::vector<Word> selected;  ///< The states above `min_weight` in the last `interpolate`.
    std::vector<Word> selected_in_run;
    std::vector<RareCursor> cursors;
};

void AllelePredictor::predict(const MosaicStates& states, const SampleModel& model,
                              HaplotypeRange excluded, AlleleProbabilities& probabilities) const {
    const std::vector<Location> locations = locate_segments(model.sequence());
    for (auto& values : probabilities) values.assign(pad_to_lanes(variant_segments_.size()), 0);
    StateWeights weights(states);
    dispatch([&] {
        for (std::size_t first = 0, segment = 0; first < segments_.size(); first = segment) {
            const auto haplotypes = states.get_haplotypes(locations[first].block);
            const std::size_t end =
                std::min(first + StateWeights::max_segment_count, segments_.size());
            std::ranges::fill(weights.selected_in_run, 0);
            for (; segment < end && locations[segment].block == locations[first].block; ++segment) {
                const Location& location = locations[segment];
                for (std::size_t haplotype = 0; haplotype < 2; ++haplotype) {
                    const std::span<float> values = weights.get_values(segment - first, haplotype);
                    weights.interpolate(model.get_posteriors(location.step, haplotype),
                                        model.get_posteriors(location.step + 1, haplotype),
                                        location.fraction, values);
                    sum_common_alleles(segment, haplotypes, values, weights.selected,
                                       probabilities[haplotype]);
                }
            }
            add_rare_alleles(first, segment, haplotypes, weights, probabilities);
        }
    });
    if (excluded.count > 0) move_carriers(locations, states, model, excluded.first, probabilities);
}

[[gnu::always_inline]] inline float AllelePredictor::Location::interpolate_weight(
    const SampleModel& model, std::size_t haplotype, std::size_t state) const {
    const auto get_weight = [&](std::size_t index) {
        return model.get_posteriors(index, haplotype)[state / lane_count][state % lane_count];
    };
    const float left = get_weight(step);
    return left + (get_weight(step + 1) - left) * fraction;
}

void AllelePredictor::move_carriers(std::span<const Location> locations, const MosaicStates& states,
                                    const SampleModel& model, std::uint32_t family,
                                    AlleleProbabilities& probabilities) const {
    for (const VariantMove& move :
         std::ranges::equal_range(moves_, family, {}, &VariantMove::family)) {
        const Location& location = locations[variant_segments_[move.variant]];
        const auto haplotypes = states.get_haplotypes(location.block);
        for (std::size_t state = 0; state < haplotypes.size(); ++state) {
            if (haplotypes[state] != move.source && haplotypes[state] != move.destination) continue;
            const float sign = haplotypes[state] == move.source ? -1 : 1;
            for (std::size_t side = 0; side < 2; ++side) {
                float& probability = probabilities[side][move.variant];
                probability = std::max(
                    0.0F, probability + sign * location.interpolate_weight(model, side, state));
            }
        }
    }
}

std::vector<AllelePredictor::Location> AllelePredictor::locate_segments(
    const StepSequence& sequence) const {
    std::vector<Location> locations;
    locations.reserve(segments_.size());
    const auto& positions = sequence.positions_cm;
    std::uint32_t step = 0;
    for (const Segment& segment : segments_) {
        while (step + 2 < positions.size() && positions[step + 1] < segment.position_cm) ++step;
        const double length_cm = positions[step + 1] - positions[step];
        const double fraction =
            length_cm > 0 ? (segment.position_cm - positions[step]) / length_cm : 0.5;
        locations.push_back({step, sequence.steps[step].block, static_cast<float>(fraction)});
    }
    return locations;
}

void AllelePredictor::sum_common_alleles(std::size_t segment,
                                         std::span<const std::uint32_t> haplotypes,
                                         std::span<const float> weights, ConstBits selected,
                                         std::span<float> probabilities) const {
    if (segments_[segment].common_variants.empty()) return;
    constexpr std::size_t block_vectors = block_markers / lane_count;
    const Block* alleles = common_alleles_.data() + segment;
    const std::size_t stride = segments_.size();
    Floats sums[block_vectors]{};
    float total = 0;
    for_each_bit(selected, [&](std::size_t state) {
        const Floats weight = weights[state] - Floats{};
        const Block minor = alleles[haplotypes[state] * stride];
        total += weight[0];
#pragma GCC unroll 4
        for (std::size_t part = 0; part < block_vectors; ++part) {
            const Block byte = minor >> (part * lane_count) & 0xFF;
            sums[part] += weight * load_lanes<Floats>(byte_indicators[byte].data());
        }
    });
    alignas(32) std::array<float, block_markers> values;
#pragma GCC unroll 4
    for (std::size_t part = 0; part < block_vectors; ++part) {
        const Floats normalized = sums[part] / total;
        std::memcpy(&values[part * lane_count], &normalized, sizeof normalized);
    }
    const float* value = values.data();
    for (const std::uint32_t variant : segments_[segment].common_variants)
        probabilities[variant] = *value++;
}

void AllelePredictor::add_rare_alleles(std::size_t first_segment, std::size_t end_segment,
                                       std::span<const std::uint32_t> haplotypes,
                                       StateWeights& weights,
                                       AlleleProbabilities& probabilities) const {
    const std::uint32_t first = segments_[first_segment].first_variant;
    const std::size_t end = end_segment < segments_.size() ? segments_[end_segment].first_variant
                                                           : variant_segments_.size();
    for_each_bit(weights.selected_in_run, [&](std::size_t state) {
        auto& [haplotype, cursor] = weights.cursors[state];
        if (haplotype != haplotypes[state]) {
            haplotype = haplotypes[state];
            cursor = &*std::ranges::lower_bound(rare_variants_[haplotype], first);
        }
        const std::uint32_t* variant = cursor;
        while (*variant < first) ++variant;
        for (; *variant < end; ++variant) {
            const std::size_t offset = variant_segments_[*variant] - first_segment;
            probabilities[0][*variant] += weights.get_values(offset, 0)[state];
            probabilities[1][*variant] += weights.get_values(offset, 1)[state];
        }
        cursor = variant;
    });
}

}  // namespace imputiq::haplotype
