#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace imputiq::report {

/// An estimate (first), then its value in each replicate. Estimates from the same resampling are
/// paired, so sums and differences of them are taken element by element.
using ReplicateValues = std::vector<double>;

/// With fewer blocks, the jackknife over samples replaces the block bootstrap.
inline constexpr std::size_t min_block_count = 20;
inline constexpr std::size_t bootstrap_replicates = 1000;

/// The resampling method: a block bootstrap, or a delete-a-group jackknife over samples.
struct Resampling {
    enum class ResamplingUnit : std::uint8_t { none, blocks, samples };

    ResamplingUnit unit = ResamplingUnit::none;
    std::size_t unit_count = 0;

    /// The half-width of a 95% interval, simultaneous over `comparison_count` estimates; NaN
    /// without replicates.
    [[nodiscard]] double compute_margin(const ReplicateValues& estimate,
                                        std::size_t comparison_count = 1) const;
};

/// A mean over variants, as its numerator and denominator in each block.
struct BlockMean {
    std::vector<double> sums;
    std::vector<double> counts;
};

/// Block bootstrap, with the same resampled blocks for every mean.
std::vector<ReplicateValues> bootstrap_means(std::span<const BlockMean> means,
                                             std::size_t replicate_count, std::uint64_t seed);

}  // namespace imputiq::report
