#include "ancestry/dating/cohort_estimate.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "util/format.hpp"

namespace imputiq::ancestry {
namespace {

constexpr double min_model_markers_per_cm = 15;
constexpr double min_model_chromosome_cm = 20;
constexpr std::int64_t min_model_panel_size = 20;
constexpr double max_model_drift = 0.02;
constexpr double min_model_changes = 10;
constexpr double min_ancestry_heterozygosity = 0.02;
// The bias of the model's log generations under those conditions, as a standard deviation.
constexpr double model_log_bias = 0.12;
constexpr double normal_quantile = 1.96;
// Tracts are too many if the generations that they imply exceed the decay's limit by both of these.
constexpr double max_tract_excess_ratio = 2;
constexpr double max_tract_excess_generations = 10;

/// The number of called ancestry changes. One adds 0.5 squared to two ancestries' sums, for each
/// increment that spans it.
double count_called_changes(const RunDiagnostics& diagnostics) {
    double squares = 0;
    for (const ChromosomeFindings& chromosome : diagnostics.chromosomes) {
        const auto& sums = chromosome.scan.increment_squares;
        squares += std::accumulate(sums.begin(), sums.end(), 0.0);
    }
    return squares * static_cast<double>(diagnostics.samples.size()) / (0.5 * scan_increment_lag);
}

bool is_model_unbiased(const RunDiagnostics& diagnostics, const QualityAssessment& assessment) {
    double length_cm = 0;
    double suitable_cm = 0;
    for (const ChromosomeFindings& chromosome : diagnostics.chromosomes) {
        length_cm += chromosome.length_cm;
        if (chromosome.length_cm >= min_model_chromosome_cm &&
            static_cast<double>(chromosome.marker_count) >=
                min_model_markers_per_cm * chromosome.length_cm)
            suitable_cm += chromosome.length_cm;
    }
    const auto is_small = [](std::int64_t size) { return size > 0 && size < min_model_panel_size; };
    return assessment.is_reliable && suitable_cm > 0.9 * length_cm &&
           std::ranges::none_of(diagnostics.panel_sizes, is_small) &&
           std::ranges::none_of(assessment.drift, [](double fst) { return fst > max_model_drift; });
}

}  // namespace

double compute_tract_generations(const RunDiagnostics& diagnostics,
                                 const QualityAssessment& assessment) {
    const auto& fractions = assessment.called_fractions;
    const double heterozygosity =
        1 - std::inner_product(fractions.begin(), fractions.end(), fractions.begin(), 0.0);
    double morgans = 0;
    for (const ChromosomeFindings& chromosome : diagnostics.chromosomes)
        morgans +=
            std::accumulate(chromosome.ancestry_cm.begin(), chromosome.ancestry_cm.end(), 0.0) /
            100;
    return heterozygosity > min_ancestry_heterozygosity
               ? 1 + count_called_changes(diagnostics) / (morgans * heterozygosity)
               : NAN;
}

void check_tract_count(const AdmixtureDate& date, const RunDiagnostics& diagnostics,
                       QualityAssessment& assessment) {
    const double generations = compute_tract_generations(diagnostics, assessment);
    if (!(generations > max_tract_excess_ratio * date.max_generations &&
          generations > date.max_generations + max_tract_excess_generations))
        return;
    assessment.is_reliable = false;
    assessment.warnings.push_back(format_text(
        "The tracts are as short as after {:.0f} generations, but the decay of ancestry covariance "
        "allows at most {:.0f}, so most are false. Imputed genotypes without their IMP or TYPED "
        "flags do that: give the flags, or only the typed sites. Otherwise check the panels and "
        "the "
        "genotype error rate.",
        generations, date.max_generations));
}

GenerationsEstimate select_cohort_estimate(const AdmixtureDate& date,
                                           const RunDiagnostics& diagnostics,
                                           const QualityAssessment& assessment,
                                           const Admixture& admixture) {
    if (admixture.is_generations_fixed) return {admixture.generations};
    GenerationsEstimate estimate = date.one_pulse;
    const double change_count = count_called_changes(diagnostics);
    if (change_count < min_model_changes || !is_model_unbiased(diagnostics, assessment))
        return estimate;
    const double model_variance = 1 / change_count + model_log_bias * model_log_bias;
    if (std::isnan(estimate.generations)) {
        // The few spurious tracts of unadmixed samples leave the model at its initial value.
        if (!(compute_tract_generations(diagnostics, assessment) - 1 >
              (admixture.generations - 1) / 2))
            return estimate;
        return make_generations_estimate(admixture.generations,
                                         normal_quantile * std::sqrt(model_variance));
    }
    if (estimate.lower <= admixture.generations && admixture.generations <= estimate.upper) {
        const double decay_variance =
            std::pow(std::log(estimate.upper / estimate.generations) / normal_quantile, 2);
        estimate.generations *= std::pow(admixture.generations / estimate.generations,
                                         decay_variance / (decay_variance + model_variance));
    }
    return estimate;
}

}  // namespace imputiq::ancestry
