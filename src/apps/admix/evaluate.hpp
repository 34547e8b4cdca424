#pragma once

#include <cstdint>
#include <string>

#include "io/results/results.hpp"

namespace imputiq::admix {

struct EvaluateSettings {
    std::string calls;
    std::string truth;
    std::string sites;
    std::string crossovers;
    std::string recombinations;
    double tolerance_cm = 1;
    std::uint64_t seed = 1;
};

void run_evaluate(const EvaluateSettings& settings, Results& results);

}  // namespace imputiq::admix
