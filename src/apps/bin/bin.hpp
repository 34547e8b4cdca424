#pragma once

#include <string>

#include "io/results/results.hpp"

namespace imputiq::bin {

struct BinSettings {
    std::string variants;
    std::string ld;
};

void run_bin(const BinSettings& settings, Results& results);

}  // namespace imputiq::bin
