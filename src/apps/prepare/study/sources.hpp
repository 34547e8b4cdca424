#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "apps/prepare/study/study.hpp"
#include "harmonize/alignment.hpp"
#include "harmonize/genotype_files.hpp"

namespace imputiq::prepare {

using harmonize::Alignment;
using harmonize::AlignmentRules;
using harmonize::AlignmentStatus;
using harmonize::GenotypeFiles;

/// A chromosome of the study, with its keys in each input.
struct StudyChromosome {
    std::string name;  ///< The cohort's name for it, which every result uses.
    std::vector<std::string> cohort_keys;
    std::vector<std::string> panel_keys;
    Interval span;  ///< Of the cohort's sites, buffers included.
};

/// Cohort and panel at one position, with the cohort recoded to the panel's alleles.
struct JointPosition {
    std::int64_t pos = 0;
    PositionRecords<GenotypeRecord> cohort;
    PositionRecords<GenotypeRecord> panel;
    std::vector<Alignment> alignments;  ///< One for each record of the cohort.
    std::vector<bool> had_alt;          ///< Likewise: whether it had an ALT before recoding.
    std::int64_t panel_no_alt_count = 0;
};

/// The scans of a study's files. `panel` is empty if it has none.
struct StudyFileScans {
    std::vector<GenotypeFiles::FileScan> cohort;
    std::vector<GenotypeFiles::FileScan> panel;
};

StudyFileScans scan_study_files(const StudyOptions& options);

/// Joint iteration over the cohort and the optional panel.
class StudySources {
public:
    /// Counts the samples and sites that are excluded before any pass.
    StudySources(StudyFileScans scans, const StudyOptions& options, Results& results);

    GenotypeFiles& cohort() { return cohort_; }
    std::optional<GenotypeFiles>& panel() { return panel_; }
    [[nodiscard]] const Region& region() const { return region_; }
    [[nodiscard]] const std::vector<StudyChromosome>& chromosomes() const { return chromosomes_; }
    [[nodiscard]] const std::vector<std::string>& unselected() const { return unselected_; }

    /// `progress_label` names the pass on the progress line.
    void for_each_position(const std::string& progress_label, const StudyChromosome& chromosome,
                           AlignmentRules rules, const std::function<void(JointPosition&)>& visit);

private:
    void select_samples(const std::string& list_path);
    void pair_chromosomes();
    void count_unused_panel() const;

    Results& results_;
    Region region_;
    GenotypeFiles cohort_;
    std::optional<GenotypeFiles> panel_;
    std::vector<StudyChromosome> chromosomes_;
    std::vector<std::string> unselected_;
};

}  // namespace imputiq::prepare
