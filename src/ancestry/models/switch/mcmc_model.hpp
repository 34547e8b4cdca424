#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "ancestry/models/model.hpp"

namespace imputiq::ancestry {

/// For each iteration after burn-in, every ancestry's frequency at up to 100 evenly spaced markers:
/// the input for a convergence diagnostic over several seeds.
using McmcTrace = std::vector<std::vector<float>>;

struct McmcOptions {
    bool is_pruned = true;
    bool lamp_start = false;             ///< otherwise initialized from the prior
    std::size_t iteration_count = 1000;  ///< the first tenth is burn-in
};

/// The paper's baseline: a Gibbs sampler over ancestries and frequencies. `fit` fills `trace`.
[[nodiscard]] std::unique_ptr<AncestryModel> make_mcmc_model(const ModelInput& input,
                                                             McmcOptions options, McmcTrace& trace);

}  // namespace imputiq::ancestry
