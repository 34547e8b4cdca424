#pragma once

#include "ancestry/dating/admixture_date.hpp"
#include "ancestry/qc/diagnostics.hpp"

namespace imputiq::ancestry {

/// The generations since admixture that the number of called ancestry changes implies; NaN if
/// nearly all calls have one ancestry.
[[nodiscard]] double compute_tract_generations(const RunDiagnostics& diagnostics,
                                               const QualityAssessment& assessment);

/// Marks `assessment` unreliable if there are far more tracts than `date` explains. Errors that
/// extend over a haplotype, as those of imputation do, give short false tracts with high
/// posteriors, but hardly change the decay rate.
void check_tract_count(const AdmixtureDate& date, const RunDiagnostics& diagnostics,
                       QualityAssessment& assessment);

/// The cohort's generations since admixture, from `date` and from the model's `admixture`.
///
/// The model's estimate has the lower variance, but a proxy panel, a small panel, sparse markers or
/// short chromosomes bias it, so it is used only where none of these applies. It is then averaged
/// with `date` if that interval contains it, and replaces a `date` that is withheld.
[[nodiscard]] GenerationsEstimate select_cohort_estimate(const AdmixtureDate& date,
                                                         const RunDiagnostics& diagnostics,
                                                         const QualityAssessment& assessment,
                                                         const Admixture& admixture);

}  // namespace imputiq::ancestry
