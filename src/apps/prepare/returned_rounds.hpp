#pragma once

#include "apps/prepare/rounds.hpp"
#include "study/holdout.hpp"

namespace imputiq::prepare {

/// Reads `options.returned`. In a file without typed-site flags, a site counts as uploaded if its
/// dosages equal the cohort's calls; such a site scores the same in whichever round holds it out.
study::RoundEvidenceMap read_round_evidence(const RoundsOptions& options);

}  // namespace imputiq::prepare
