#pragma once

#include "ancestry/simulation/settings.hpp"
#include "io/results/results.hpp"

namespace imputiq::admix {

void run_simulate(ancestry::simulation::SimulateSettings settings, Results& results);

}  // namespace imputiq::admix
