#include "ancestry/models/switch/observations.hpp"

#include <algorithm>
#include <ranges>

namespace imputiq::ancestry {
namespace {

/// Maps bit i of a byte to bit 4 * i.
constexpr std::array<std::uint32_t, 256> nibble_table = [] {
    std::array<std::uint32_t, 256> table{};
    for (std::uint32_t byte = 0; byte < table.size(); ++byte) {
        for (std::uint32_t bit = 0; bit < 8; ++bit) table[byte] |= (byte >> bit & 1) << (4 * bit);
    }
    return table;
}();

ObservationGroup make_empty_group(const SampleBatch& batch, std::size_t first_sample) {
    ObservationGroup group;
    group.first_sample = first_sample;
    group.sample_count = std::min(lane_count, batch.sample_count - first_sample);
    for (std::size_t lane = 0; lane < group.sample_count; ++lane) {
        group.present[lane] = 1;
        group.diploid[lane] = (batch.haploid >> (first_sample + lane) & 1) != 0 ? 0 : 1;
    }
    group.observations.resize(batch.calls.size());
    return group;
}

}  // namespace

bool is_compatible(std::size_t observation, unsigned first, unsigned second) {
    switch (observation) {
        case unordered_heterozygote:
            return first != second;
        case missing_call:
            return true;
        case haploid_ref:
            return first == 0;
        case haploid_alt:
            return first == 1;
        default:
            return observation == first + 2 * second;
    }
}

std::vector<ObservationGroup> split_into_groups(const SampleBatch& batch) {
    std::vector<ObservationGroup> groups;
    for (std::size_t first = 0; first < batch.sample_count; first += lane_count) {
        groups.push_back(make_empty_group(batch, first));
    }
    std::uint64_t phased = 0;
    for (std::size_t marker = 0; marker < batch.calls.size(); ++marker) {
        auto masks = get_observation_masks(batch.calls[marker], batch.haploid);
        masks[missing_call] |= ~get_sample_mask(batch);
        phased |= masks[alt_ref] | masks[ref_alt];
        const std::uint64_t haploid = masks[haploid_ref] | masks[haploid_alt];
        const std::uint64_t bit_plane_0 =
            masks[alt_ref] | masks[alt_alt] | masks[missing_call] | masks[haploid_alt];
        const std::uint64_t bit_plane_1 = masks[ref_alt] | masks[alt_alt] | haploid;
        const std::uint64_t bit_plane_2 =
            masks[unordered_heterozygote] | masks[missing_call] | haploid;
        for (ObservationGroup& group : groups) {
            const auto expand_to_nibbles = [&](std::uint64_t bits) {
                return nibble_table[bits >> group.first_sample & 0xFF];
            };
            group.observations[marker] = expand_to_nibbles(bit_plane_0) |
                                         expand_to_nibbles(bit_plane_1) << 1 |
                                         expand_to_nibbles(bit_plane_2) << 2;
        }
    }
    for (std::size_t sample = 0; sample < batch.sample_count; ++sample) {
        groups[sample / lane_count].phased[sample % lane_count] = (phased >> sample & 1) != 0;
    }
    return groups;
}

SampleBatch select_markers(const SampleBatch& batch, const std::vector<std::uint32_t>& markers) {
    SampleBatch selected{batch.first_sample, batch.sample_count, batch.haploid, {}};
    selected.calls.reserve(markers.size());
    for (const std::uint32_t marker : markers) selected.calls.push_back(batch.calls[marker]);
    return selected;
}

std::vector<SampleBatch> select_markers(const std::vector<SampleBatch>& batches,
                                        const std::vector<std::uint32_t>& markers) {
    const auto select = [&](const SampleBatch& batch) { return select_markers(batch, markers); };
    return {std::from_range, std::views::transform(batches, select)};
}

}  // namespace imputiq::ancestry
