#pragma once

#include <array>
#include <vector>

#include "ancestry/models/switch/chain.hpp"
#include "ancestry/models/switch/observations.hpp"
#include "util/lanes.hpp"

namespace imputiq::ancestry {

/// The output of one HMM pass over a group of samples. Reuse it to avoid allocations.
struct Trellis {
    /// [marker][first state][second state]: the posterior, or 1 on a path and 0 off it.
    LaneVector<Floats> weights;
    /// [marker][haplotype]: the posterior of a recombination just before the marker.
    LaneVector<Floats> crossovers;
    /// [marker]: the expected changes of ancestry just before it, over both haplotypes.
    LaneVector<Floats> changes;
    /// Each sample's log likelihood; for `find_best_path`, the joint log probability with the path.
    std::array<double, lane_count> log_probability{};
};

/// Forward-backward. Fills the whole trellis.
void compute_posteriors(const HaplotypeChain& chain, const ObservationGroup& group,
                        Trellis& trellis);

/// Viterbi, over states and recombination indicators. Fills the weights and log probability.
void find_best_path(const HaplotypeChain& chain, const ObservationGroup& group, Trellis& trellis);

/// Samples a path from the posterior. Fills the weights and log probability.
void sample_path(const HaplotypeChain& chain, const ObservationGroup& group, LaneRandom& random,
                 Trellis& trellis);

}  // namespace imputiq::ancestry
