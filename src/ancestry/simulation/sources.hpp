#pragma once

#include <string>
#include <vector>

#include "ancestry/simulation/pedigree.hpp"
#include "ancestry/simulation/settings.hpp"
#include "io/formats/sample_files.hpp"

namespace imputiq::ancestry::simulation {

/// The source populations, each split at random into founders and a panel, so that no panel
/// contains an ancestor of the simulated samples.
struct SourcePopulations {
    std::vector<SampleLabel> founders;
    std::vector<SampleLabel> panel;
    Pedigree pedigree;
};

[[nodiscard]] SourcePopulations select_sources(const SimulateSettings& settings,
                                               const std::vector<std::string>& samples);

}  // namespace imputiq::ancestry::simulation
