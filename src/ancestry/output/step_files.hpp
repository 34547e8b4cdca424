#pragma once

#include <string>

#include "ancestry/inference/genome_fit.hpp"
#include "ancestry/qc/diagnostics.hpp"
#include "io/results/results.hpp"

namespace imputiq::ancestry {

/// The result of --part with --fit-only.
struct ChromosomeFit {
    std::string chromosome;
    bool has_panels = false;
    ChromosomeFitStatistics first_pass;
};

/// The intermediate files of --fit-only and --part: the fits, and each part's diagnostics.
void write_fit(GenomeFit fit, Results& results);
/// Throws InputError unless the fit's `is_deferred` equals `expect_deferred`.
[[nodiscard]] GenomeFit read_fit(const std::string& path, bool expect_deferred);
void write_chromosome_fit(ChromosomeFit fit, Results& results);
[[nodiscard]] ChromosomeFit read_chromosome_fit(const std::string& prefix);
void write_part(RunDiagnostics diagnostics, Results& results);
[[nodiscard]] RunDiagnostics read_part(const std::string& prefix);

/// Copies the inputs, settings, counts and warnings of the part `prefix` to a merged run.
void inherit_summary(const std::string& prefix, Results& results);

}  // namespace imputiq::ancestry
