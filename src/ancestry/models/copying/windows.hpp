#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "ancestry/models/model.hpp"

namespace imputiq::ancestry::copying {

inline constexpr std::size_t max_window_markers = 32;

/// An interval with negligible recombination. A haplotype's alleles in it form one word, its
/// pattern: bit i is the allele at `markers[i]`.
struct MarkerWindow {
    std::uint32_t end = 0;               ///< one past its last marker, selected or not
    std::vector<std::uint32_t> markers;  ///< selected markers, in map order
    double cm = 0;                       ///< midpoint
    float gap_cm = 0;                    ///< from the previous window's midpoint; positive
};
using MarkerWindows = std::vector<MarkerWindow>;

/// Approximates exp(-expected), the probability of no event, with four series terms. That is
/// adequate for the model and, unlike the C library's `exp`, bit-identical on every CPU.
[[nodiscard]] inline float compute_survival(float expected) {
    return 1 / (1 + expected * (1 + expected * (1 + expected / 3) / 2));
}

/// Partitions all markers. Dense windows select the most ancestry-informative markers, so the cost
/// of a chromosome scales with its genetic length and not its marker count.
[[nodiscard]] MarkerWindows split_into_windows(const ModelInput& input);

/// The pattern of an ancestry's major alleles, which replace a donor's missing calls.
[[nodiscard]] std::uint32_t compute_major_pattern(const ModelInput& input,
                                                  const MarkerWindow& window, std::size_t ancestry);

}  // namespace imputiq::ancestry::copying
