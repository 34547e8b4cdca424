#pragma once

#include <functional>
#include <string>

#include "accuracy/bins.hpp"

namespace imputiq {

using BinningProgress =
    std::function<void(const accuracy::AccuracyBins& partial_bins, const std::string& locus)>;

/// Bins a variants table in parallel, and also by LD unless `ld_path` is empty. Only binning by LD
/// requires sorted rows.
accuracy::AccuracyBins bin_variants(const std::string& variants_path, const std::string& ld_path,
                                    const BinningProgress& progress = {});

}  // namespace imputiq
