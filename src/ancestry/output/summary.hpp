#pragma once

#include "ancestry/inference/genome_fit.hpp"
#include "ancestry/qc/diagnostics.hpp"
#include "io/results/results.hpp"

namespace imputiq::ancestry {

/// Writes PREFIX.Q and the summary's "ancestry" object, and emits the warnings.
void write_ancestry_summary(const RunDiagnostics& diagnostics, const GenomeFit& fit,
                            Results& results);

}  // namespace imputiq::ancestry
