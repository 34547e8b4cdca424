#pragma once

#include "ancestry/input/settings.hpp"
#include "io/results/results.hpp"

namespace imputiq::ancestry {

/// Runs the step of imputiq-switch that `settings` selects: a complete run, a fit, a part or a
/// merge.
void run_switch(const AncestrySettings& settings, Results& results);

}  // namespace imputiq::ancestry
