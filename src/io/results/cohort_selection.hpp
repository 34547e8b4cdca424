#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/results/results.hpp"
#include "io/vcf/genotype_reader.hpp"

namespace imputiq {

/// Counts `names` under "samples" as `reason`, and lists them under "samples_left_out".
void record_excluded_samples(Results& results, const std::string& reason,
                             std::span<const std::string> names);

/// The subset of `samples` in a --samples file, in the order of `samples`. Warns of unknown names.
std::vector<std::string> read_known_samples(const std::string& list_path,
                                            std::span<const std::string> samples, Results& results);

/// As above, or all `samples` if `list_path` is empty. Records the others as excluded (not_listed).
std::vector<std::string> select_listed_samples(std::span<const std::string> samples,
                                               const std::string& list_path, Results& results);

/// Restricts `reader` to select_listed_samples minus `excluded`, which are recorded under `reason`.
void select_cohort(GenotypeReader& reader, const std::string& list_path, Results& results,
                   std::span<const std::string> excluded = {}, const std::string& reason = "");

}  // namespace imputiq
