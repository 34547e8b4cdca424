#pragma once

#include <string>
#include <vector>

#include "io/results/results.hpp"

namespace imputiq::prepare {

struct EstimateOptions {
    std::string plan;
    std::vector<std::string> typed;     ///< One for each array.
    std::vector<std::string> imputers;  ///< Those that write imputed files.
    bool evaluate = false;              ///< imputiq-evaluate runs too.
    bool phase_targets = false;         ///< Beagle phases the targets for some imputer.
    std::string panel_phaser;           ///< beagle, builtin, or empty if the panels are phased.
    bool publish_dosages = false;
    int indexed_file_count = 0;
    int round_count = 1;
};

/// Writes PREFIX.costs.tsv: the tasks, CPU time, peak memory and disk space of each process that
/// the pipeline would run for a study.
void estimate_costs(const EstimateOptions& options, Results& results);

}  // namespace imputiq::prepare
