#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ancestry/input/settings.hpp"
#include "ancestry/models/model.hpp"
#include "ancestry/models/switch/mcmc_model.hpp"

namespace imputiq::ancestry {

[[nodiscard]] std::vector<std::string> get_model_names();

struct ModelSelection {
    std::string name;
    std::string reason;
};

/// The model named by --model, or else the most accurate one that the input supports.
[[nodiscard]] ModelSelection select_model(const AncestrySettings& settings,
                                          const ModelInput& input);

[[nodiscard]] std::unique_ptr<AncestryModel> make_model(const std::string& name,
                                                        const AncestrySettings& settings,
                                                        const ModelInput& input, McmcTrace& trace);

}  // namespace imputiq::ancestry
