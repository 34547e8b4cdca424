#include "ancestry/dating/admixture_date.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "util/confidence_interval.hpp"
#include "util/format.hpp"

namespace imputiq::ancestry {
namespace {

constexpr std::size_t min_decay_points = 8;
// A faster decay is confounded with the background LD of the source populations.
constexpr double max_datable_generations = 150;
constexpr double min_decaying_covariance = 5e-4;
constexpr double max_interval_ratio = 6;
constexpr double max_failed_replicate_fraction = 0.025;
// The error of log generations that resampling cannot show: the decay is not exactly exponential.
constexpr double model_log_error = 0.03;
// The bootstrap underestimates the errors of the curve's shape. This factor calibrates the p-value.
constexpr double shape_error_scale = 1.25;
constexpr double two_pulse_significance = 0.01;
// A large cohort would otherwise make a negligible departure from one exponential significant.
constexpr double min_pulse_weight = 0.1;
constexpr std::size_t test_stride = 4;
constexpr std::size_t estimation_stride = 2;

using FitFunction = std::function<DecayFit(const DecayCurve&)>;

DecayCurve add_curves(DecayCurve curve, const DecayCurve& addend, double scale = 1) {
    for (std::size_t index = 0; index < curve.size(); ++index)
        curve[index] += scale * addend[index];
    return curve;
}

/// Student's interval of each term's log generations, from the bootstrap that gives the widest.
/// Empty if more than `max_failed_fraction` of the replicates have no fit.
std::vector<GenerationsEstimate> estimate_intervals(const PooledDecay& decay, const DecayFit& fit,
                                                    const FitFunction& fit_curve,
                                                    double max_failed_fraction) {
    std::vector<double> margins(fit.terms.size());
    for (const BootstrapErrors& bootstrap : decay.bootstraps) {
        std::vector<std::vector<double>> log_generations(fit.terms.size());
        for (const DecayCurve& error : bootstrap.replicates) {
            const DecayFit replicate = fit_curve(add_curves(decay.covariance, error));
            for (std::size_t term = 0; term < replicate.terms.size(); ++term)
                log_generations[term].push_back(std::log1p(replicate.terms[term].rate));
        }
        if (static_cast<double>(log_generations.front().size()) <
            (1 - max_failed_fraction) * static_cast<double>(bootstrap.replicates.size()))
            return {};
        for (std::size_t term = 0; term < margins.size(); ++term) {
            const double variance = compute_bootstrap_variance(log_generations[term]) +
                                    model_log_error * model_log_error;
            margins[term] =
                std::max(margins[term], compute_interval_margin(variance, bootstrap.unit_count));
        }
    }
    std::vector<GenerationsEstimate> estimates;
    for (std::size_t term = 0; term < margins.size(); ++term) {
        estimates.push_back(make_generations_estimate(1 + fit.terms[term].rate, margins[term]));
    }
    return estimates;
}

/// Compares the gain of a second term with its gains on the one-pulse curve plus bootstrap errors.
double compute_two_pulse_p(const PooledDecay& decay, const DecayModel& model,
                           const DecayCurve& null_curve) {
    const auto compute_gain = [&](const DecayCurve& curve) {
        return model.fit_two_pulses(curve, test_stride).explained -
               model.fit_one_pulse(curve).explained;
    };
    const double observed_gain = compute_gain(decay.covariance);
    if (observed_gain <= 0) return 1;
    double p_value = 0;
    for (const BootstrapErrors& bootstrap : decay.bootstraps) {
        const auto exceeding_count =
            std::ranges::count_if(bootstrap.replicates, [&](const DecayCurve& error) {
                return compute_gain(add_curves(null_curve, error, shape_error_scale)) >=
                       observed_gain;
            });
        p_value = std::max(p_value, static_cast<double>(exceeding_count + 1) /
                                        static_cast<double>(bootstrap.replicates.size() + 1));
    }
    return p_value;
}

void add_two_pulses(const PooledDecay& decay, const DecayModel& model, AdmixtureDate& date) {
    date.two_pulse_p = compute_two_pulse_p(decay, model, date.one_pulse_curve);
    if (date.two_pulse_p >= two_pulse_significance) return;
    const auto fit_curve = [&](const DecayCurve& curve) {
        return model.fit_two_pulses(curve, estimation_stride);
    };
    const DecayFit fit = fit_curve(decay.covariance);
    const double recent = fit.terms.front().evaluate(decay.morgans.front());
    const double old = fit.terms.back().evaluate(decay.morgans.front());
    if (std::min(recent, old) < min_pulse_weight * (recent + old)) return;
    date.pulses = estimate_intervals(decay, fit, fit_curve, 0.5);
    if (date.pulses.empty()) return;
    date.two_pulse_curve = model.predict_curve(fit, decay.covariance);
    if (date.pulses.back().generations < max_datable_generations)
        date.max_generations = std::max(date.max_generations, date.pulses.back().upper);
}

AdmixtureDate withhold_date(std::string reason) { return {.withheld_reason = std::move(reason)}; }

}  // namespace

GenerationsEstimate make_generations_estimate(double generations, double log_margin) {
    const double factor = std::exp(log_margin);
    return {generations, std::max(1.0, generations / factor), generations * factor};
}

AdmixtureDate estimate_admixture_date(const PooledDecay& decay) {
    if (decay.morgans.size() < min_decay_points)
        return withhold_date("The chromosomes are too short: one of about 10 cM is needed.");
    if (decay.bootstraps.empty())
        return withhold_date("There are too few samples and segments for a confidence interval.");
    const DecayModel model(decay.morgans);
    const auto fit_curve = [&](const DecayCurve& curve) { return model.fit_one_pulse(curve); };
    const DecayFit fit = fit_curve(decay.covariance);
    const bool has_decay = !fit.terms.empty() && fit.terms.front().evaluate(decay.morgans.front()) >
                                                     min_decaying_covariance;
    const auto estimates =
        has_decay ? estimate_intervals(decay, fit, fit_curve, max_failed_replicate_fraction)
                  : std::vector<GenerationsEstimate>{};
    if (estimates.empty())
        return withhold_date("The ancestry covariance shows no decay with genetic distance.");
    const GenerationsEstimate& estimate = estimates.front();
    if (estimate.generations > max_datable_generations) {
        return withhold_date(
            format_text("The decay implies over {} generations, which is confounded with "
                        "background LD.",
                        max_datable_generations));
    }
    if (estimate.upper > max_interval_ratio * estimate.lower) {
        return {.withheld_reason = format_text(
                    "The confidence interval is too wide: {:.0f} to {:.0f} generations.",
                    estimate.lower, estimate.upper),
                .max_generations = estimate.upper};
    }
    AdmixtureDate date{.one_pulse = estimate,
                       .max_generations = estimate.upper,
                       .one_pulse_curve = model.predict_curve(fit, decay.covariance)};
    add_two_pulses(decay, model, date);
    return date;
}

}  // namespace imputiq::ancestry
