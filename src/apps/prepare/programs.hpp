#pragma once

#include <string>
#include <vector>

#include "io/results/results.hpp"

namespace imputiq::prepare {

struct ProgramOptions {
    std::vector<std::string> imputers;
    std::string impute2;
    std::string beagle3;
};

/// Starts each program that the imputers need, and writes PREFIX.versions.json. Throws if one is
/// missing, or of a version whose options differ from those that the pipeline passes.
void check_programs(const ProgramOptions& options, Results& results);

}  // namespace imputiq::prepare
