#include "ancestry/models/copying/calibration.hpp"

#include <algorithm>
#include <cmath>

namespace imputiq::ancestry::copying {
namespace {

// Uncertainty is entirely positional within 1 cM of the end of an 8 cM tract, and not at all
// positional at a distance of 2 cM or in a 4 cM tract.
constexpr double near_breakpoint_cm = 2;
constexpr double long_tract_cm = 8;

}  // namespace

PosteriorCalibration::PosteriorCalibration(bool has_cohort_donors)
    : position_curve_(make_power_curve(has_cohort_donors ? 1.35 : 1.13)),
      presence_curve_(make_power_curve(has_cohort_donors ? 0.62 : 0.74)) {}

PosteriorCalibration::CalibrationCurve PosteriorCalibration::make_power_curve(double power) {
    CalibrationCurve curve{};
    for (std::size_t step = 0; step <= step_count; ++step) {
        const double correct_weight = std::pow(static_cast<double>(step), power);
        const double error_weight = std::pow(static_cast<double>(step_count - step), power);
        curve[step] = static_cast<float>(correct_weight / (correct_weight + error_weight));
    }
    return curve;
}

float PosteriorCalibration::calibrate_posterior(float posterior, double to_breakpoint_cm,
                                                double tract_cm) const {
    const float position = std::clamp(posterior, 0.0F, 1.0F) * step_count;
    const std::size_t step = std::min(static_cast<std::size_t>(position), step_count - 1);
    const auto interpolate = [&](const CalibrationCurve& curve) {
        return curve[step] +
               (curve[step + 1] - curve[step]) * (position - static_cast<float>(step));
    };
    if (to_breakpoint_cm >= near_breakpoint_cm) return interpolate(presence_curve_);
    const double proximity_weight = std::min(2 - 2 * to_breakpoint_cm / near_breakpoint_cm, 1.0);
    const double length_weight = std::clamp(2 * tract_cm / long_tract_cm - 1, 0.0, 1.0);
    const auto position_weight = static_cast<float>(proximity_weight * length_weight);
    return position_weight * interpolate(position_curve_) +
           (1 - position_weight) * interpolate(presence_curve_);
}

}  // namespace imputiq::ancestry::copying
