#pragma once

#include <algorithm>

namespace imputiq::haplotype {

/// The parameters of the Li-Stephens model, in which a haplotype is a mosaic of templates.
struct CopyingModel {
    float switches_per_cm = 0;
    float mismatch_probability = 0;

    /// A distance over which state probabilities hardly change.
    [[nodiscard]] double compute_resolution_cm() const {
        return std::min(0.005, 0.15 / switches_per_cm);
    }

    bool operator==(const CopyingModel&) const = default;

    /// The probability of at least one switch in `distance_cm`. It uses a rational approximation
    /// of exp(-x), as the last bit of the C library's depends on the CPU.
    [[nodiscard]] float compute_switch_probability(float distance_cm) const {
        constexpr float min_switches = 1e-5F;  // No state may become impossible.
        const float x = std::clamp(switches_per_cm * distance_cm, min_switches, 100.0F);
        const float odds = x * (1 + x * (0.5F + x * (1.0F / 6)));
        return odds / (1 + odds);
    }
};

}  // namespace imputiq::haplotype
