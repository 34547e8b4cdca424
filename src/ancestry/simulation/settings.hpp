#pragma once

#include <cstdint>
#include <string>

namespace imputiq::ancestry::simulation {

/// The options of imputiq-admix simulate.
struct SimulateSettings {
    std::string haplotypes;
    std::string populations;
    std::string populations_column;
    std::string map;
    bool drop_non_monotonic_map = false;
    std::string mix;
    int generations = 7;
    int sample_count = 500;
    bool erase_phase = false;
    std::string region;
    std::string template_prefix;
    bool pass_only = true;
    int population_size = 2000;
    double founder_fraction = 0.5;
    std::uint64_t seed = 1;
};

}  // namespace imputiq::ancestry::simulation
