#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "ancestry/dating/pooled_decay.hpp"

namespace imputiq::ancestry {

/// Generations since admixture, with a 95% confidence interval. NaN if unknown.
struct GenerationsEstimate {
    double generations = NAN;
    double lower = NAN;
    double upper = NAN;
};

/// `log_margin` is half the width of the interval of log generations.
[[nodiscard]] GenerationsEstimate make_generations_estimate(double generations, double log_margin);

struct AdmixtureDate {
    GenerationsEstimate one_pulse;
    std::string withheld_reason;  ///< a sentence, if `one_pulse` is unknown
    /// The upper limit of the oldest datable pulse, also if its interval is too wide to report.
    double max_generations = NAN;
    double two_pulse_p = NAN;
    /// The recent and the old pulse, if they fit significantly better than one; otherwise empty.
    std::vector<GenerationsEstimate> pulses;
    DecayCurve one_pulse_curve;  ///< fitted values; empty if `one_pulse` is unknown
    DecayCurve two_pulse_curve;  ///< fitted values; empty if `pulses` is
};

/// Estimates the generations since admixture as 1 + the decay rate of the covariance per Morgan.
[[nodiscard]] AdmixtureDate estimate_admixture_date(const PooledDecay& decay);

}  // namespace imputiq::ancestry
