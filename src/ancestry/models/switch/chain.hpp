#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "ancestry/models/model.hpp"
#include "util/lanes.hpp"

namespace imputiq::ancestry {

/// The emission probabilities of REF and ALT. They sum to less than 1 when the allele frequency is
/// integrated out.
using AlleleWeights = std::array<float, 2>;

/// Two-marker haplotype frequencies, as [previous allele][allele].
using PairFrequencies = std::array<std::array<float, 2>, 2>;

/// A hidden Markov model of one haplotype; a sample is two copies with a joint emission. The
/// transition into marker 0 has recombination probability 1, which samples the initial state.
struct HaplotypeChain {
    std::size_t marker_count = 0;
    std::size_t ancestry_count = 0;
    std::size_t state_count = 0;  ///< one per ancestry, or per ancestry and allele

    std::vector<float> stay;          ///< [marker][from][to], without a recombination (W = 0)
    std::vector<float> jump;          ///< the same with one (W = 1)
    std::vector<float> switch_error;  ///< [marker]: probability that the haplotypes swap
    LaneVector<Floats> emission;      ///< [marker][first state][second state], by MarkerObservation

    [[nodiscard]] std::size_t get_ancestry(std::size_t state) const {
        return state_count == ancestry_count ? state : state / 2;
    }
};

/// The paper's theta: the probability of a recombination within `length_cm` since admixture.
[[nodiscard]] double compute_recombination_probability(double length_cm, double generations);

/// The probability of each MarkerObservation, given the emission weights of two haplotypes.
[[nodiscard]] Floats make_emission_table(const AlleleWeights& first, const AlleleWeights& second);

/// Residual LD after pruning makes adjacent markers' evidence redundant. Raising the emissions to
/// the power 3/4 discounts it, which prevents spurious short tracts and overestimated generations.
enum class Tempering : std::uint8_t { none, three_quarters };

/// SWITCH: alleles are independent given the ancestry. `weights` is [marker][ancestry].
[[nodiscard]] HaplotypeChain make_switch_chain(const std::vector<double>& cm,
                                               const Admixture& admixture,
                                               const std::vector<AlleleWeights>& weights,
                                               Tempering tempering);

/// The event after which an allele is independent of the previous allele.
enum class PairBreak { recombination, ancestry_change };

/// SWITCH-MHMM (broken by recombination) and SABER's MHMM (by a change of ancestry).
/// `pairs` is [marker][ancestry], each for that marker and the one before.
[[nodiscard]] HaplotypeChain make_markov_chain(const std::vector<double>& cm,
                                               const Admixture& admixture,
                                               const std::vector<PairFrequencies>& pairs,
                                               PairBreak break_condition);

}  // namespace imputiq::ancestry
