#pragma once

#include "ancestry/input/settings.hpp"
#include "io/results/results.hpp"

namespace imputiq::ancestry {

/// Merges the outputs of the --part runs into the files of one run.
void merge_parts(const AncestrySettings& settings, Results& results);

/// Completes a deferred fit from the outputs of the --part runs with --fit-only.
void merge_fits(const AncestrySettings& settings, Results& results);

}  // namespace imputiq::ancestry
