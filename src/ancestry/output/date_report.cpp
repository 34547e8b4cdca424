#include "ancestry/output/date_report.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

#include "ancestry/dating/cohort_estimate.hpp"
#include "io/stream/output_file.hpp"
#include "util/text.hpp"

namespace imputiq::ancestry {
namespace {

/// A sex chromosome recombines in one sex only, so it is used only if there is no autosome.
PooledDecay pool_group_decay(const RunDiagnostics& diagnostics, std::size_t group) {
    const bool has_autosome =
        !std::ranges::all_of(diagnostics.chromosomes, &ChromosomeFindings::is_sex_linked);
    std::vector<const DecayStatistics*> chromosomes;
    for (const ChromosomeFindings& chromosome : diagnostics.chromosomes) {
        if (chromosome.decay[group].length_cm > 0 && chromosome.is_sex_linked() != has_autosome)
            chromosomes.push_back(&chromosome.decay[group]);
    }
    return pool_decay(chromosomes);
}

Json describe_estimate(const GenerationsEstimate& estimate) {
    return {{"generations", estimate.generations},
            {"generations_lower", estimate.lower},
            {"generations_upper", estimate.upper}};
}

Json describe_date(const AdmixtureDate& date, std::int64_t sample_count) {
    Json json = describe_estimate(date.one_pulse);
    json["samples"] = sample_count;
    json["withheld_reason"] = date.withheld_reason.empty() ? Json() : Json(date.withheld_reason);
    json["two_pulse_p"] = date.two_pulse_p;
    json["pulses"] = Json::array();
    for (const GenerationsEstimate& pulse : date.pulses)
        json["pulses"].push_back(describe_estimate(pulse));
    return json;
}

void append_decay_rows(std::string& text, const std::string& group, const PooledDecay& decay,
                       const AdmixtureDate& date) {
    for (std::size_t lag = 0; lag < decay.morgans.size(); ++lag) {
        if (std::isinf(decay.morgans[lag])) continue;
        const auto get_value = [&](const DecayCurve& curve) {
            return curve.empty() ? NAN : curve[lag];
        };
        append_row(text, group, 100 * decay.morgans[lag], decay.covariance[lag],
                   get_value(date.one_pulse_curve), get_value(date.two_pulse_curve));
    }
}

}  // namespace

std::vector<GroupDate> estimate_group_dates(const RunDiagnostics& diagnostics) {
    std::vector<GroupDate> dates;
    if (std::ranges::any_of(diagnostics.chromosomes, std::ranges::empty,
                            &ChromosomeFindings::decay))
        return dates;
    for (std::size_t group = 0; group < diagnostics.chromosomes.front().decay.size(); ++group) {
        dates.push_back({pool_group_decay(diagnostics, group)});
        dates.back().date = estimate_admixture_date(dates.back().decay);
    }
    return dates;
}

void write_admixture_dates(const std::vector<GroupDate>& dates, const RunDiagnostics& diagnostics,
                           const QualityAssessment& assessment, const Admixture& admixture,
                           Json& summary, Results& results) {
    std::string text = "group\tdistance_cm\tcovariance\tone_pulse\ttwo_pulses\n";
    const std::vector<DecayStatistics>& groups = diagnostics.chromosomes.front().decay;
    for (std::size_t group = 0; group < groups.size(); ++group) {
        const auto& [decay, date] = dates[group];
        append_decay_rows(text, group == 0 ? "all" : groups[group].group, decay, date);
        Json entry = describe_date(date, groups[group].sample_count);
        if (group == 0) {
            summary.update(describe_estimate(
                select_cohort_estimate(date, diagnostics, assessment, admixture)));
            entry["tract_generations"] = compute_tract_generations(diagnostics, assessment);
            entry["groups"] = Json::array();
            summary["dating"] = entry;
        } else {
            entry["name"] = groups[group].group;
            summary["dating"]["groups"].push_back(entry);
        }
    }
    write_file(results.get_output_path(".decay.tsv"), text);
}

}  // namespace imputiq::ancestry
