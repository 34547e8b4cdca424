#include "ancestry/models/switch/hmm.hpp"

#include <catch2/catch.hpp>

#include <cmath>
#include <map>

namespace {

using namespace imputiq;
using namespace imputiq::ancestry;

const std::vector<double> test_cm{0, 4, 4, 19};

/// Eight samples that together cover every MarkerObservation; the last two are haploid.
ObservationGroup make_test_group(std::size_t marker_count) {
    const std::vector<BatchCalls> calls{{0b01001010, 0b00001100, 0b00100000, 0b00000100},
                                        {0b10010011, 0b00100110, 0b00001000, 0b00010000},
                                        {0b01100101, 0b00011001, 0b10000000, 0b00100100},
                                        {0b11001110, 0b00100011, 0b00010000, 0b00000001}};
    return split_into_groups({0, 8, 0b11000000, {calls.data(), calls.data() + marker_count}})
        .front();
}

HaplotypeChain make_test_switch_chain(std::vector<double> fractions, std::size_t marker_count) {
    std::vector<AlleleWeights> weights;
    for (std::size_t index = 0; index < marker_count * fractions.size(); ++index) {
        const float p = static_cast<float>(index * 7 % 11 + 1) / 13;
        weights.push_back({1 - p, p});
    }
    return make_switch_chain({test_cm.data(), test_cm.data() + marker_count},
                             {9, std::move(fractions)}, weights, Tempering::none);
}

HaplotypeChain make_test_markov_chain(PairBreak break_condition) {
    const std::vector<PairFrequencies> pairs{
        {{{0.1F, 0.2F}, {0.3F, 0.4F}}},   {{{0.6F, 0.1F}, {0.1F, 0.2F}}},
        {{{0.3F, 0.1F}, {0.05F, 0.55F}}}, {{{0.2F, 0.5F}, {0.25F, 0.05F}}},
        {{{0.05F, 0.3F}, {0.6F, 0.05F}}}, {{{0.4F, 0.05F}, {0.15F, 0.4F}}}};
    return make_markov_chain({0, 4, 19}, {9, {0.3, 0.7}}, pairs, break_condition);
}

/// Enumerates all sequences of states, recombination indicators and switch errors of one sample.
class HmmPathEnumeration {
public:
    HmmPathEnumeration(const HaplotypeChain& chain, const ObservationGroup& group, std::size_t lane)
        : weights(chain.emission.size()),
          crossovers(2 * chain.marker_count),
          changes(chain.marker_count),
          chain_(chain),
          group_(group),
          lane_(lane) {
        extend_path(1);
    }

    double total = 0;
    double best = 0;
    std::vector<double> weights;
    std::vector<double> crossovers;
    std::vector<double> changes;
    std::map<std::vector<std::size_t>, double> best_by_states;

private:
    struct PathStep {
        std::array<std::size_t, 2> state;
        std::array<bool, 2> recombined;
        int changes;
    };

    void extend_path(double probability) {
        if (probability == 0) return;
        if (path_.size() == chain_.marker_count) return record_path(probability);
        const auto [a, b] = path_.empty() ? std::array<std::size_t, 2>{} : path_.back().state;
        const double switch_error =
            a == b ? 0 : chain_.switch_error[path_.size()] * group_.diploid[lane_];
        step_from({a, b}, probability * (1 - switch_error));
        step_from({b, a}, probability * switch_error);
    }

    void step_from(std::array<std::size_t, 2> from, double probability) {
        const std::size_t count = chain_.state_count;
        const std::size_t row = path_.size() * count;
        for (std::size_t choice = 0; choice < 4 * count * count && probability > 0; ++choice) {
            PathStep step{
                {choice / 4 / count, choice / 4 % count}, {choice % 2 == 1, choice % 4 >= 2}, 0};
            double factor = chain_.emission[(row + step.state[0]) * count + step.state[1]]
                                           [group_.observation(path_.size(), lane_)];
            for (std::size_t haplotype_index = 0; haplotype_index < 2; ++haplotype_index) {
                factor *= (step.recombined[haplotype_index]
                               ? chain_.jump
                               : chain_.stay)[(row + from[haplotype_index]) * count +
                                              step.state[haplotype_index]];
                if (has_haplotype(haplotype_index) &&
                    chain_.get_ancestry(from[haplotype_index]) !=
                        chain_.get_ancestry(step.state[haplotype_index]))
                    ++step.changes;
            }
            path_.push_back(step);
            extend_path(probability * factor);
            path_.pop_back();
        }
    }

    void record_path(double probability) {
        total += probability;
        best = std::max(best, probability);
        std::vector<std::size_t> indices;
        for (std::size_t marker = 0; marker < path_.size(); ++marker) {
            const PathStep& step = path_[marker];
            indices.push_back((marker * chain_.state_count + step.state[0]) * chain_.state_count +
                              step.state[1]);
            weights[indices.back()] += probability;
            if (marker == 0) continue;
            changes[marker] += probability * step.changes;
            for (std::size_t haplotype_index = 0; haplotype_index < 2; ++haplotype_index) {
                if (has_haplotype(haplotype_index) && step.recombined[haplotype_index])
                    crossovers[2 * marker + haplotype_index] += probability;
            }
        }
        best_by_states[indices] = std::max(best_by_states[indices], probability);
    }

    [[nodiscard]] bool has_haplotype(std::size_t haplotype_index) const {
        return haplotype_index == 0 || group_.diploid[lane_] != 0;
    }

    const HaplotypeChain& chain_;
    const ObservationGroup& group_;
    std::size_t lane_;
    std::vector<PathStep> path_;
};

double compute_max_error(const LaneVector<Floats>& actual, std::size_t lane,
                         const std::vector<double>& sums, double total) {
    double max_error = 0;
    for (std::size_t index = 0; index < sums.size(); ++index) {
        const double error = std::abs(actual[index][lane] - sums[index] / total);
        if (!(error <= max_error)) max_error = std::isnan(error) ? 1 : error;
    }
    return max_error;
}

std::vector<std::size_t> get_path_indices(const Trellis& trellis, std::size_t lane) {
    std::vector<std::size_t> indices;
    for (std::size_t index = 0; index < trellis.weights.size(); ++index) {
        if (trellis.weights[index][lane] != 0) indices.push_back(index);
    }
    return indices;
}

}  // namespace

TEST_CASE("likelihoods, posteriors and Viterbi paths match enumeration", "[hmm]") {
    const HaplotypeChain chain =
        GENERATE(make_test_switch_chain({0.3, 0.7}, 4), make_test_switch_chain({0.2, 0.3, 0.5}, 3),
                 make_test_switch_chain({0.1, 0.2, 0.25, 0.3, 0.15}, 2),
                 make_test_markov_chain(PairBreak::recombination),
                 make_test_markov_chain(PairBreak::ancestry_change));
    const ObservationGroup group = make_test_group(chain.marker_count);
    Trellis posteriors;
    Trellis best;
    compute_posteriors(chain, group, posteriors);
    find_best_path(chain, group, best);
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
        CAPTURE(chain.state_count, chain.ancestry_count, lane);
        HmmPathEnumeration exact(chain, group, lane);
        CHECK(posteriors.log_probability[lane] == Approx(std::log(exact.total)).margin(1e-5));
        CHECK(compute_max_error(posteriors.weights, lane, exact.weights, exact.total) < 1e-5);
        CHECK(compute_max_error(posteriors.crossovers, lane, exact.crossovers, exact.total) < 1e-5);
        CHECK(compute_max_error(posteriors.changes, lane, exact.changes, exact.total) < 1e-5);
        CHECK(best.log_probability[lane] == Approx(std::log(exact.best)).margin(1e-5));
        CHECK(exact.best_by_states[get_path_indices(best, lane)] ==
              Approx(exact.best).epsilon(1e-5));
    }
}

TEST_CASE("sampled paths follow the posterior", "[hmm]") {
    const HaplotypeChain chain = make_test_switch_chain({0.3, 0.7}, 4);
    const ObservationGroup group = make_test_group(4);
    constexpr int path_count = 10000;
    LaneRandom random(Words{912381, 7712, 5533, 81723, 99, 1234567, 4242, 31337});
    LaneVector<Floats> fractions(chain.emission.size());
    Trellis trellis;
    for (int iteration = 0; iteration < path_count; ++iteration) {
        sample_path(chain, group, random, trellis);
        for (std::size_t index = 0; index < fractions.size(); ++index)
            fractions[index] += trellis.weights[index] * (1.0F / path_count);
    }
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
        const HmmPathEnumeration exact(chain, group, lane);
        CHECK(compute_max_error(fractions, lane, exact.weights, exact.total) < 0.02);
    }
}

TEST_CASE("SWITCH's chain is the paper's, with g - 1 meioses", "[hmm]") {
    const HaplotypeChain chain =
        make_switch_chain({0, 10, 10}, {6, {0.2, 0.8}},
                          std::vector<AlleleWeights>(6, {0.75F, 0.25F}), Tempering::none);
    const double theta = 1 - std::exp(-0.5);
    CHECK(chain.jump[1] == Approx(0.8));
    CHECK(chain.stay[4] == Approx(1 - theta));
    CHECK(chain.stay[5] == 0);
    CHECK(chain.jump[6] == Approx(0.2 * theta));
    CHECK(chain.jump[9] > 0);  // Recombination remains possible at zero map distance.
    CHECK(chain.emission[0][unordered_heterozygote] == Approx(0.375));
    CHECK(chain.emission[0][alt_ref] == Approx(0.1875));
    CHECK(chain.emission[0][haploid_alt] == Approx(0.25));
    CHECK(chain.emission[0][missing_call] == 1);
}

TEST_CASE("only SWITCH-MHMM breaks a haplotype at a recombination that keeps the ancestry",
          "[hmm]") {
    // Ancestry 0 at marker 1, REF then ALT: 0.1 / 0.4 if linked, and 0.65 if not.
    const std::size_t ref_to_alt = 16 + 1;
    const double theta = 1 - std::exp(-0.32);
    const HaplotypeChain broken = make_test_markov_chain(PairBreak::recombination);
    CHECK(broken.stay[ref_to_alt] == Approx((1 - theta) * 0.25));
    CHECK(broken.jump[ref_to_alt] == Approx(theta * 0.3 * 0.65));
    CHECK(make_test_markov_chain(PairBreak::ancestry_change).jump[ref_to_alt] ==
          Approx(theta * 0.3 * 0.25));
}

TEST_CASE("each genotype class maps to its MarkerObservation", "[hmm]") {
    const ObservationGroup group = make_test_group(1);
    const std::array expected{ref_ref,     alt_ref,    unordered_heterozygote,
                              alt_alt,     ref_ref,    missing_call,
                              haploid_alt, haploid_ref};
    for (std::size_t lane = 0; lane < lane_count; ++lane)
        CHECK(group.observation(0, lane) == expected[lane]);
}
