#pragma once

#include <cstdint>
#include <string>

#include "harmonize/ploidy.hpp"

namespace imputiq::impute {

struct ImputeSettings {
    std::string genotypes;
    std::string panel;
    std::string map;
    std::string samples;
    std::string region;
    harmonize::PloidyOptions ploidy;
    std::uint64_t seed = 1;
    bool phase_only = false;
    bool pass_only = true;
    bool trust_strand = false;
};

}  // namespace imputiq::impute
