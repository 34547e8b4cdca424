#pragma once

#include "apps/impute/settings.hpp"
#include "io/results/results.hpp"

namespace imputiq::impute {

void run_imputation(const ImputeSettings& settings, Results& results);

}  // namespace imputiq::impute
