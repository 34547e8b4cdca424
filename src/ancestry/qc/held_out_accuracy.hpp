#pragma once

#include <vector>

#include "ancestry/models/model.hpp"

namespace imputiq::ancestry {

/// For each ancestry, the fraction of its panel's haplotypes that are assigned to it in 10 cM
/// windows, with leave-one-out allele frequencies. NaN for an ancestry without a panel.
[[nodiscard]] std::vector<double> compute_held_out_accuracy(const ModelInput& model_input);

}  // namespace imputiq::ancestry
