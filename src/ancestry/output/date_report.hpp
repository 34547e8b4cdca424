#pragma once

#include <vector>

#include "ancestry/dating/admixture_date.hpp"
#include "ancestry/qc/diagnostics.hpp"
#include "io/results/results.hpp"

namespace imputiq::ancestry {

struct GroupDate {
    PooledDecay decay;
    AdmixtureDate date;
};

/// The cohort's, followed by each group's. Empty if a part is from the first release.
[[nodiscard]] std::vector<GroupDate> estimate_group_dates(const RunDiagnostics& diagnostics);

/// Writes PREFIX.decay.tsv, and sets "generations", its interval and "dating" in `summary`.
/// `admixture` has the parameters with which the model called the tracts.
void write_admixture_dates(const std::vector<GroupDate>& dates, const RunDiagnostics& diagnostics,
                           const QualityAssessment& assessment, const Admixture& admixture,
                           Json& summary, Results& results);

}  // namespace imputiq::ancestry
