#pragma once

#include <string>
#include <vector>

#include "ancestry/simulation/events.hpp"
#include "io/formats/ancestry_calls.hpp"

namespace imputiq::ancestry::simulation {

/// chrom, pos and cM on each line.
[[nodiscard]] std::vector<ScoredSites> read_sites(const std::string& path);

/// The true tracts of `samples`, on the chromosomes of `sites` and in their order. Throws unless
/// they cover every site.
[[nodiscard]] AncestryCalls read_truth(const std::string& path,
                                       const std::vector<std::string>& samples,
                                       const std::vector<ScoredSites>& sites);

/// For each chromosome of `sites`, the events of `samples` in a .crossovers.tsv, or the rows of
/// kind "recombination" in a .recombinations.tsv.
[[nodiscard]] std::vector<std::vector<CrossoverEvent>> read_events(
    const std::string& path, const std::vector<std::string>& samples,
    const std::vector<ScoredSites>& sites);

}  // namespace imputiq::ancestry::simulation
