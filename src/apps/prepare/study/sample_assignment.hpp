#pragma once

#include <string>
#include <vector>

#include "apps/prepare/study/first_pass.hpp"

namespace imputiq::prepare {

/// The target and reference samples, as indices into the samples of their source.
struct SampleAssignment {
    std::vector<std::size_t> cohort;
    std::vector<std::size_t> panel;               ///< Of the cohort, when that is its own panel.
    std::vector<std::vector<std::size_t>> folds;  ///< A single fold in the designs panel and self.
};

/// The genome-wide decisions, by which each chromosome is then written.
struct StudyDecisions {
    AlignmentRules rules;
    std::vector<ChromosomePloidy> ploidies;  ///< One for each chromosome of the study.
    SampleAssignment assignment;
};

/// Excludes samples below --min-call-rate, removes study samples from the panel, and assigns the
/// folds. Writes PREFIX.people.tsv, which gives the class of every sample.
SampleAssignment assign_samples(StudySources& sources, const FirstPassStatistics& statistics,
                                double length_cm, const StudyOptions& options, Results& results);

}  // namespace imputiq::prepare
