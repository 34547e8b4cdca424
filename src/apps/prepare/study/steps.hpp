#pragma once

#include <string>
#include <vector>

#include "apps/prepare/study/study.hpp"

namespace imputiq::prepare {

/// One step of a scattered study. Except for `step` and `part`, these are earlier steps' prefixes.
struct StepOptions {
    std::string step;
    std::string part;
    std::vector<std::string> cohort_indexes;
    std::vector<std::string> panel_indexes;
    std::string layout;
    std::string decisions;
    std::vector<std::string> part_results;  ///< Of scan or write, for each part in order.
};

/// Runs prepare_study in steps, of which only index, scan and write read genotypes:
///
///     index (each file), split, scan (each part), assign, write (each part), merge.
///
/// All but index need the same `options`, with only the files of their part. The results are those
/// of prepare_study, but the cohort is in one file for each part; merge concatenates those, or with
/// `site_list` only the site lists.
void run_study_step(const StepOptions& step, StudyOptions options, Results& results);

}  // namespace imputiq::prepare
