#pragma once

#include "genome/genetic_map.hpp"
#include "io/results/results.hpp"
#include "report/statistics/cohort.hpp"

namespace imputiq::report {

/// Streams the per-variant tables of the runs in lockstep into their accumulators, so that all have
/// the same blocks and their shared variants are identified.
void scan_comparison_group(ComparisonGroup& comparison_group, const GeneticMap& map, double min_iqs,
                           const Results& results);

}  // namespace imputiq::report
