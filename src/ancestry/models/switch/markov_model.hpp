#pragma once

#include <memory>

#include "ancestry/models/model.hpp"
#include "ancestry/models/switch/chain.hpp"

namespace imputiq::ancestry {

struct MarkovOptions {
    PairBreak break_condition = PairBreak::recombination;
    bool pairs_from_panels = false;  ///< otherwise from the cohort, under uSWITCH's tracts
};

/// SWITCH-MHMM or SABER's MHMM, on every marker.
[[nodiscard]] std::unique_ptr<AncestryModel> make_markov_model(const ModelInput& input,
                                                               MarkovOptions options);

}  // namespace imputiq::ancestry
