#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/results/results.hpp"

namespace imputiq::process {

/// The median over windows of the effective population size that Beagle estimated while phasing;
/// empty if `log` has no estimate.
std::optional<std::int64_t> parse_estimated_ne(std::string_view log);

/// The `ne` for imputation: three times the estimate, and at most Beagle's default of 100,000.
/// Dosage error is lowest above the estimate and flat near that minimum; see docs/imputers.md.
std::int64_t choose_imputation_ne(std::int64_t estimated_ne);

/// Beagle estimates nothing for a target that needs no phasing, such as haploid males. Writes the
/// target of the Beagle `command` as unphased diploids, and returns a command that phases them.
std::vector<std::string> prepare_estimation_command(std::vector<std::string> command,
                                                    Results& results);

}  // namespace imputiq::process
