#pragma once

#include <memory>

#include "ancestry/models/model.hpp"

namespace imputiq::ancestry {

struct SwitchOptions {
    bool is_pruned = true;  ///< uSWITCH; otherwise every marker is used
};

/// The paper's HMM with explicit recombination indicators.
[[nodiscard]] std::unique_ptr<AncestryModel> make_switch_model(const ModelInput& input,
                                                               SwitchOptions options);

/// LAMP on pruned markers; with panels, LAMP-ANC.
[[nodiscard]] std::unique_ptr<AncestryModel> make_lamp_model(const ModelInput& input);

}  // namespace imputiq::ancestry
