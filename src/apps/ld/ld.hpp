#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/results/results.hpp"

namespace imputiq::ld {

struct LdSettings {
    std::string genotypes;
    std::vector<std::string> typed;
    std::vector<std::string> arrays;  ///< NAME=FILE.
    std::vector<std::string> parts;   ///< The prefixes to merge.
    std::string samples;
    std::string region;
    std::int64_t window_bp = 1'000'000;
    bool pass_only = true;
};

void run_ld(const LdSettings& settings, Results& results);

}  // namespace imputiq::ld
