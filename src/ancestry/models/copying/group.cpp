#include "ancestry/models/copying/group.hpp"

#include <algorithm>
#include <bit>

#include "util/simd.hpp"

namespace imputiq::ancestry::copying {
namespace {

constexpr double max_unphased_fraction = 0.1;

/// Transposes the marker-major bits of eight samples into one pattern per sample.
Words gather_patterns(const SampleBatch& batch, std::uint64_t BatchCalls::* plane,
                      std::size_t first_bit, const MarkerWindow& window) {
    constexpr Words lane_indices{0, 1, 2, 3, 4, 5, 6, 7};
    Words patterns{};
    for (std::size_t bit = window.markers.size(); bit-- > 0;) {
        const std::uint64_t sample_bits = batch.calls[window.markers[bit]].*plane >> first_bit;
        const Words in_each_lane = Words{} + static_cast<std::uint32_t>(sample_bits);
        patterns = patterns << 1 | (in_each_lane >> lane_indices & 1);
    }
    return patterns;
}

PhaseSource resolve_phase(LaneVector<WindowPatterns>& patterns, const LaneVector<Words>& unphased,
                          std::size_t lane) {
    double heterozygote_count = 0;
    double unphased_count = 0;
    for (std::size_t w = 0; w < patterns.size(); ++w) {
        heterozygote_count += std::popcount(patterns[w].first[lane] ^ patterns[w].second[lane]);
        unphased_count += std::popcount(unphased[w][lane]);
    }
    if (unphased_count > max_unphased_fraction * heterozygote_count) return PhaseSource::inferred;
    for (std::size_t w = 0; w < patterns.size(); ++w) {
        patterns[w].first[lane] &= ~unphased[w][lane];
        patterns[w].second[lane] &= ~unphased[w][lane];
        patterns[w].called_mask[lane] &= ~unphased[w][lane];
    }
    return PhaseSource::from_input;
}

}  // namespace

bool PatternGroup::has_same_ploidy(const SampleBatch& batch) const {
    const std::uint64_t haploid = batch.haploid >> (first_sample - batch.first_sample);
    for (std::size_t lane = 0; lane < sample_count; ++lane)
        if (ploidy(lane) != 2 - (haploid >> lane & 1)) return false;
    return true;
}

PatternGroup pack_group(const SampleBatch& batch, std::size_t index, const MarkerWindows& windows) {
    const std::size_t first_bit = index * lane_count;
    PatternGroup group{.first_sample = batch.first_sample + first_bit,
                       .sample_count = std::min(lane_count, batch.sample_count - first_bit)};
    group.patterns.resize(windows.size());
    LaneVector<Words> unphased(windows.size());
    Words any_unphased{};
    dispatch([&] {
        for (std::size_t w = 0; w < windows.size(); ++w) {
            const auto gather = [&](std::uint64_t BatchCalls::* plane) {
                return gather_patterns(batch, plane, first_bit, windows[w]);
            };
            const auto used_mask =
                static_cast<std::uint32_t>((1ULL << windows[w].markers.size()) - 1);
            group.patterns[w] = {gather(&BatchCalls::first), gather(&BatchCalls::second),
                                 gather(&BatchCalls::missing) ^ used_mask};
            unphased[w] = gather(&BatchCalls::unphased);
            any_unphased |= unphased[w];
        }
    });
    for (std::size_t lane = 0; lane < group.sample_count; ++lane) {
        if ((batch.haploid >> (first_bit + lane) & 1) != 0)
            group.phase[lane] = PhaseSource::haploid;
        else if (any_unphased[lane] != 0)
            group.phase[lane] = resolve_phase(group.patterns, unphased, lane);
    }
    return group;
}

}  // namespace imputiq::ancestry::copying
