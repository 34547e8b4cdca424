#pragma once

#include <string>
#include <vector>

#include "io/results/results.hpp"

namespace imputiq::prepare {

/// Splits a masked cohort, or each of its holdout rounds, into a target for every chunk and fold of
/// the study under `study_prefix`. Targets are unphased, and have only sites that the panel has.
void prepare_targets(const std::vector<std::string>& typed, const std::string& study_prefix,
                     Results& results);

}  // namespace imputiq::prepare
