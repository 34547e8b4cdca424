#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ancestry/dating/decay_statistics.hpp"
#include "ancestry/inference/cohort_calls.hpp"
#include "ancestry/inference/genome_fit.hpp"
#include "ancestry/input/study.hpp"
#include "ancestry/models/models.hpp"
#include "ancestry/qc/sample_fit.hpp"
#include "ancestry/scan/scan_statistics.hpp"

namespace imputiq::ancestry {

/// The statistics of one chromosome's calls that the summary uses.
struct ChromosomeFindings {
    std::string name;
    std::int64_t start = 0;
    std::int64_t end = 0;
    double length_cm = 0;
    std::int64_t site_count = 0;
    std::int64_t marker_count = 0;
    std::int64_t beyond_map_bp = 0;
    std::int64_t haploid_sample_count = 0;
    ModelSelection model;
    bool is_phased = false;
    bool are_panels_phased = false;
    double missing_fraction = 0;
    std::vector<double> held_out_accuracy;
    std::vector<double> fst;
    std::vector<double> split_strength;
    double unassigned_cm = 0;            ///< over all haplotypes
    double with_probability_cm = 0;      ///< in tracts that have a probability
    double probability_weighted_cm = 0;  ///< the same, weighted by the probability
    std::vector<double> ancestry_cm;     ///< [sample][ancestry]
    // These are empty in a part of the first release.
    std::vector<double> drift;  ///< by ancestry: Fst between its tracts and its panel
    ScanStatistics scan;
    std::vector<DecayStatistics> decay;
    PanelFit panel_fit;
    std::map<std::string, std::string> panel_duplicates;

    [[nodiscard]] bool is_sex_linked() const;
};

/// Calls `visit(name, member)` for each member that the summary includes.
void visit_public_fields(ChromosomeFindings& chromosome_diagnostics, auto visit) {
    visit("name", chromosome_diagnostics.name);
    visit("start", chromosome_diagnostics.start);
    visit("end", chromosome_diagnostics.end);
    visit("length_cm", chromosome_diagnostics.length_cm);
    visit("sites", chromosome_diagnostics.site_count);
    visit("markers", chromosome_diagnostics.marker_count);
    visit("beyond_map_bp", chromosome_diagnostics.beyond_map_bp);
    visit("haploid_people", chromosome_diagnostics.haploid_sample_count);
    visit("missing_share", chromosome_diagnostics.missing_fraction);
    visit("model", chromosome_diagnostics.model.name);
}

/// The input of a run's summary and .Q file. Each --part contributes one chromosome.
struct RunDiagnostics {
    std::vector<std::string> samples;
    std::vector<std::string> ancestry_names;
    std::vector<bool> sampled;
    std::vector<std::int64_t> panel_sizes;
    bool has_map = false;
    bool is_simulated = false;
    std::vector<ChromosomeFindings> chromosomes;
};

[[nodiscard]] RunDiagnostics make_run_diagnostics(const AncestryStudy& study);

[[nodiscard]] ChromosomeFindings compute_chromosome_diagnostics(const ChromosomeData& chromosome,
                                                                const CohortCalls& calls,
                                                                ModelSelection model);

/// Genome-wide diagnostics, with each chromosome weighted by its length in cM.
struct QualityAssessment {
    std::vector<double> held_out_accuracy;
    std::vector<double> fst;
    std::vector<double> split_strength;
    std::vector<double> drift;
    std::vector<double> sample_fractions;  ///< [sample][ancestry]
    std::vector<double> called_fractions;
    SampleFits sample_fits;
    double unassigned_fraction = 0;
    std::vector<std::size_t> relearned_ancestries;  ///< whose source is far from their panel
    double mean_probability = 0;
    bool is_reliable = true;
    std::vector<std::string> warnings;
};

[[nodiscard]] QualityAssessment assess_quality(const RunDiagnostics& diagnostics,
                                               const GenomeFit& fit);

}  // namespace imputiq::ancestry
