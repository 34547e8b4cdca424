#pragma once

#include <array>
#include <cstddef>

namespace imputiq::ancestry::copying {

/// Maps the pair chain's posterior of a call to the probability that the call is correct.
///
/// The chain has two opposite biases. Regularized emissions smooth breakpoint positions, so it is
/// underconfident near the ends of long tracts. Coincidental haplotype matches span many windows,
/// so it is overconfident about the presence of short tracts. Cohort donors increase both. The odds
/// are raised to a power above 1 in the first case and below 1 in the second.
class PosteriorCalibration {
public:
    explicit PosteriorCalibration(bool has_cohort_donors);

    /// `tract_cm` is infinite for a tract that extends to a chromosome end.
    [[nodiscard]] float calibrate_posterior(float posterior, double to_breakpoint_cm,
                                            double tract_cm) const;

private:
    static constexpr std::size_t step_count = 256;
    using CalibrationCurve = std::array<float, step_count + 1>;

    static CalibrationCurve make_power_curve(double power);

    CalibrationCurve position_curve_;
    CalibrationCurve presence_curve_;
};

}  // namespace imputiq::ancestry::copying
