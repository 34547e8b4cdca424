#pragma once

#include <span>
#include <string>
#include <vector>

#include "accuracy/cohort.hpp"
#include "apps/score/score.hpp"
#include "io/results/results.hpp"

namespace imputiq::score {

/// Joins the samples by name, and records the excluded ones. `truth` is empty without --truth.
accuracy::ScoredCohort join_samples(const ScoreSettings& settings,
                                    std::span<const std::string> truth,
                                    std::vector<std::vector<std::string>> imputed,
                                    Results& results);

}  // namespace imputiq::score
