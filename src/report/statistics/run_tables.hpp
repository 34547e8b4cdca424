#pragma once

#include <string>

#include "report/load/run.hpp"

namespace imputiq::report {

/// Adds the tables behind the figures of a scanned `run`, and those of its excluded sites and
/// samples.
void add_run_tables(ImputationRun& run);

/// Describes a `reason` of the excluded table.
std::string describe_exclusion(const std::string& reason);

}  // namespace imputiq::report
