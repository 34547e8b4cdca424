#pragma once

#include <memory>

#include "ancestry/models/model.hpp"

namespace imputiq::ancestry {

/// Whether haplotype copying is expected to outperform an allele frequency model on `input`.
[[nodiscard]] bool supports_haplotype_model(const ModelInput& input);

/// Local ancestry by haplotype copying; see docs/haplotype-model.md.
/// Throws InputError without a reference.
[[nodiscard]] std::unique_ptr<AncestryModel> make_haplotype_model(const ModelInput& input);

}  // namespace imputiq::ancestry
