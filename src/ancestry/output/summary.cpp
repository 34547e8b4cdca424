#include "ancestry/output/summary.hpp"

#include <nlohmann/json.hpp>

#include "ancestry/dating/cohort_estimate.hpp"
#include "ancestry/output/date_report.hpp"
#include "ancestry/output/sample_table.hpp"
#include "ancestry/output/scan_report.hpp"
#include "io/stream/output_file.hpp"
#include "util/text.hpp"

#include <algorithm>

namespace imputiq::ancestry {
namespace {

void write_fractions(const RunDiagnostics& diagnostics, const QualityAssessment& assessment,
                     Results& results) {
    std::string text = "#imputiq-switch: each person's ancestry fractions, weighted by cM\n#sample";
    for (const std::string& name : diagnostics.ancestry_names) text += "\t" + name;
    for (std::size_t index = 0; index < assessment.sample_fractions.size(); ++index) {
        if (index % diagnostics.ancestry_names.size() == 0)
            text += "\n" + diagnostics.samples[index / diagnostics.ancestry_names.size()];
        append_number(text += '\t', assessment.sample_fractions[index]);
    }
    write_file(results.get_output_path(".Q"), text + "\n");
}

void describe_ancestries(const RunDiagnostics& diagnostics, const QualityAssessment& assessment,
                         Json& json) {
    for (const char* key : {"unsampled", "panels", "pairs"}) json[key] = Json::array();
    for (std::size_t first_ancestry = 0, pair = 0;
         first_ancestry < diagnostics.ancestry_names.size(); ++first_ancestry) {
        if (diagnostics.sampled[first_ancestry]) {
            json["panels"].push_back(
                {{"name", diagnostics.ancestry_names[first_ancestry]},
                 {"people", diagnostics.panel_sizes[first_ancestry]},
                 {"held_out_accuracy", assessment.held_out_accuracy[first_ancestry]}});
            json["panels"].back()["proxy"] =
                std::ranges::contains(assessment.relearned_ancestries, first_ancestry);
            if (!assessment.drift.empty())
                json["panels"].back()["drift"] = assessment.drift[first_ancestry];
        } else {
            json["unsampled"].push_back(diagnostics.ancestry_names[first_ancestry]);
        }
        for (std::size_t second_ancestry = 0; second_ancestry < first_ancestry;
             ++second_ancestry, ++pair) {
            json["pairs"].push_back({{"one", diagnostics.ancestry_names[second_ancestry]},
                                     {"other", diagnostics.ancestry_names[first_ancestry]},
                                     {"fst", assessment.fst[pair]},
                                     {"split_strength", assessment.split_strength[pair]}});
        }
    }
}

}  // namespace

void write_ancestry_summary(const RunDiagnostics& diagnostics, const GenomeFit& fit,
                            Results& results) {
    QualityAssessment assessment = assess_quality(diagnostics, fit);
    const std::vector<GroupDate> dates = estimate_group_dates(diagnostics);
    if (!dates.empty()) check_tract_count(dates.front().date, diagnostics, assessment);
    write_fractions(diagnostics, assessment, results);
    for (const std::string& warning : fit.warnings) results.warn(warning);
    for (const std::string& warning : assessment.warnings) results.warn(warning);
    results.counts("sites") = fit.site_counts;
    results.counts("alleles") = fit.allele_counts;

    Json json;
    json["model"] = diagnostics.chromosomes.front().model.name;
    json["model_reason"] = diagnostics.chromosomes.front().model.reason;
    json["names"] = diagnostics.ancestry_names;
    json["generations"] = fit.admixture.generations;
    json["generations_lower"] = json["generations_upper"] = nullptr;
    json["model_generations"] = fit.admixture.generations;
    json["generations_estimated"] = !fit.admixture.is_generations_fixed;
    json["fractions"] = fit.admixture.fractions;
    json["fractions_estimated"] = !fit.admixture.is_fractions_fixed;
    json["people"] = diagnostics.samples.size();
    json["phased"] = std::ranges::all_of(diagnostics.chromosomes, &ChromosomeFindings::is_phased);
    json["panels_phased"] =
        std::ranges::all_of(diagnostics.chromosomes, &ChromosomeFindings::are_panels_phased);
    json["map"] = diagnostics.has_map;
    json["simulated"] = diagnostics.is_simulated;
    json["reliable"] = assessment.is_reliable;
    json["mean_probability"] = assessment.mean_probability;
    json["no_panel_share"] = assessment.unassigned_fraction;
    describe_ancestries(diagnostics, assessment, json);
    write_sample_table(diagnostics, assessment.sample_fits, results, json);
    if (!dates.empty()) {
        write_admixture_dates(dates, diagnostics, assessment, fit.admixture, json, results);
        write_ancestry_scan(diagnostics, json, results);
    }
    for (ChromosomeFindings chromosome : diagnostics.chromosomes) {
        Json entry;
        visit_public_fields(chromosome,
                            [&](const char* name, const auto& value) { entry[name] = value; });
        json["chromosomes"].push_back(entry);
    }
    json["warnings"] = results.summary()["warnings"];
    results.summary()["ancestry"] = json;
}

}  // namespace imputiq::ancestry
