#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "ancestry/input/sample_batch.hpp"
#include "ancestry/models/copying/windows.hpp"
#include "util/lanes.hpp"

namespace imputiq::ancestry::copying {

/// The patterns of eight samples in one window. Bits outside `called_mask` are zero.
struct WindowPatterns {
    Words first{};
    Words second{};
    Words called_mask{};
};

enum class PhaseSource : std::uint8_t {
    from_input,  ///< possibly with switch errors
    inferred,    ///< the input is unphased, so the haplotype order is arbitrary
    haploid,
};

/// Up to eight samples, one per SIMD lane: the unit of parallel work.
struct PatternGroup {
    std::size_t first_sample = 0;
    std::size_t sample_count = 0;
    std::array<PhaseSource, lane_count> phase{};
    LaneVector<WindowPatterns> patterns;  ///< one for each window

    [[nodiscard]] std::size_t ploidy(std::size_t lane) const {
        return phase[lane] == PhaseSource::haploid ? 1 : 2;
    }

    [[nodiscard]] std::size_t count_diploids() const {
        return sample_count -
               static_cast<std::size_t>(std::ranges::count(phase, PhaseSource::haploid));
    }

    /// Whether each sample has the same ploidy in this group as in `batch`.
    [[nodiscard]] bool has_same_ploidy(const SampleBatch& batch) const;
};

[[nodiscard]] inline std::size_t count_groups(const SampleBatch& batch) {
    return (batch.sample_count + lane_count - 1) / lane_count;
}

/// Packs the batch's samples from index 8 * `index`. In a mostly phased sample, unphased
/// heterozygotes become missing calls; other unphased samples are marked `inferred` and still need
/// phasing.
[[nodiscard]] PatternGroup pack_group(const SampleBatch& batch, std::size_t index,
                                      const MarkerWindows& windows);

}  // namespace imputiq::ancestry::copying
