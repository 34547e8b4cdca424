#include "ancestry/models/switch/chain.hpp"

#include <algorithm>
#include <cmath>

namespace imputiq::ancestry {
namespace {

// Recombination is improbable but possible where the genetic map is constant.
constexpr double min_step_cm = 1e-5;
// High enough that one switch error is more probable than two recombinations, and low enough to
// preserve correct phase.
constexpr double phase_errors_per_cm = 0.05;

double get_step_cm(const std::vector<double>& cm, std::size_t marker) {
    return std::max(cm[marker] - cm[marker - 1], min_step_cm);
}

double compute_theta(const std::vector<double>& cm, std::size_t marker,
                     const Admixture& admixture) {
    return marker == 0
               ? 1
               : compute_recombination_probability(get_step_cm(cm, marker), admixture.generations);
}

void temper_emissions(Floats& table) {
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
        const float root = std::sqrt(table[lane]);
        table[lane] = root * std::sqrt(root);
    }
}

HaplotypeChain allocate_chain(const std::vector<double>& cm, std::size_t ancestry_count,
                              std::size_t state_count) {
    const std::size_t element_count = cm.size() * state_count * state_count;
    HaplotypeChain chain{cm.size(),
                         ancestry_count,
                         state_count,
                         std::vector<float>(element_count),
                         std::vector<float>(element_count),
                         std::vector<float>(cm.size()),
                         LaneVector<Floats>(element_count)};
    for (std::size_t marker = 1; marker < cm.size(); ++marker) {
        const double errors = phase_errors_per_cm * get_step_cm(cm, marker);
        chain.switch_error[marker] = static_cast<float>(-std::expm1(-2 * errors) / 2);
    }
    return chain;
}

}  // namespace

double compute_recombination_probability(double length_cm, double generations) {
    return -std::expm1(-(generations - 1) * length_cm / 100);
}

Floats make_emission_table(const AlleleWeights& first, const AlleleWeights& second) {
    const float alt_then_ref = first[1] * second[0];
    const float ref_then_alt = first[0] * second[1];
    return Floats{first[0] * second[0],
                  alt_then_ref,
                  ref_then_alt,
                  first[1] * second[1],
                  alt_then_ref + ref_then_alt,
                  1,
                  first[0],
                  first[1]};
}

HaplotypeChain make_switch_chain(const std::vector<double>& cm, const Admixture& admixture,
                                 const std::vector<AlleleWeights>& weights, Tempering tempering) {
    const std::size_t count = admixture.fractions.size();
    HaplotypeChain chain = allocate_chain(cm, count, count);
    for (std::size_t marker = 0, index = 0; marker < cm.size(); ++marker) {
        const double theta = compute_theta(cm, marker, admixture);
        const AlleleWeights* current = &weights[marker * count];
        for (std::size_t from = 0; from < count; ++from) {
            for (std::size_t to = 0; to < count; ++to, ++index) {
                chain.stay[index] = from == to ? static_cast<float>(1 - theta) : 0;
                chain.jump[index] = static_cast<float>(theta * admixture.fractions[to]);
                chain.emission[index] = make_emission_table(current[from], current[to]);
                if (tempering == Tempering::three_quarters) temper_emissions(chain.emission[index]);
            }
        }
    }
    return chain;
}

HaplotypeChain make_markov_chain(const std::vector<double>& cm, const Admixture& admixture,
                                 const std::vector<PairFrequencies>& pairs,
                                 PairBreak break_condition) {
    // The allele is part of the state, so the pair frequencies act in the transitions and the
    // emissions only check the genotype. That makes the model exact for unphased genotypes too.
    constexpr std::array<AlleleWeights, 2> deterministic{{{1, 0}, {0, 1}}};
    const std::size_t count = admixture.fractions.size();
    HaplotypeChain chain = allocate_chain(cm, count, 2 * count);
    for (std::size_t marker = 0, index = 0; marker < cm.size(); ++marker) {
        const double theta = compute_theta(cm, marker, admixture);
        for (std::size_t from = 0; from < chain.state_count; ++from) {
            for (std::size_t to = 0; to < chain.state_count; ++to, ++index) {
                const PairFrequencies& pair = pairs[marker * count + to / 2];
                const auto& next_allele_frequencies = pair[from % 2];
                const double conditional =
                    next_allele_frequencies[to % 2] /
                    (next_allele_frequencies[0] + next_allele_frequencies[1]);
                const double marginal = pair[0][to % 2] + pair[1][to % 2];
                const bool is_same_ancestry = from / 2 == to / 2;
                const bool is_linked =
                    is_same_ancestry && marker > 0 && break_condition == PairBreak::ancestry_change;
                chain.stay[index] =
                    is_same_ancestry ? static_cast<float>((1 - theta) * conditional) : 0;
                chain.jump[index] = static_cast<float>(theta * admixture.fractions[to / 2] *
                                                       (is_linked ? conditional : marginal));
                chain.emission[index] =
                    make_emission_table(deterministic[from % 2], deterministic[to % 2]);
            }
        }
    }
    return chain;
}

}  // namespace imputiq::ancestry
