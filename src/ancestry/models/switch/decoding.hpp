#pragma once

#include <cstddef>
#include <vector>

#include "ancestry/models/model.hpp"
#include "ancestry/models/switch/hmm.hpp"

namespace imputiq::ancestry {

/// The expected lengths and changes in a trellis of posteriors over pairs of ancestries.
[[nodiscard]] SufficientStatistics compute_posterior_statistics(const Trellis& trellis,
                                                                const ObservationGroup& group,
                                                                std::size_t ancestry_count,
                                                                const std::vector<double>& cm);

/// Calls each sample's most probable ancestry pair at each marker, and the probable recombinations.
/// The posteriors are averaged over `chains`.
[[nodiscard]] BatchAncestry decode_posteriors(const std::vector<HaplotypeChain>& chains,
                                              const std::vector<double>& cm, double generations,
                                              const SampleBatch& batch, bool with_posteriors);

}  // namespace imputiq::ancestry
