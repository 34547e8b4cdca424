#pragma once

#include <string>
#include <vector>

#include "io/results/results.hpp"

namespace imputiq::prepare {

/// Writes PREFIX.run.json for the report: the JSON object `labels`, merged with the design, counts,
/// warnings, versions and commands in the `summaries` of the run's tasks.
void describe_run(const std::string& labels, const std::vector<std::string>& summaries,
                  Results& results);

}  // namespace imputiq::prepare
