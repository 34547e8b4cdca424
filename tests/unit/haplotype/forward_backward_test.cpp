#include "haplotype/forward_backward.hpp"

#include <catch2/catch.hpp>
#include <vector>

#include "haplotype/sample_model.hpp"
#include "random_haplotypes.hpp"

namespace imputiq::haplotype {
namespace {

constexpr std::size_t template_count = 3;
constexpr std::size_t marker_count = 5;
constexpr CopyingModel test_model{.switches_per_cm = 10, .mismatch_probability = 0.2F};
constexpr float spacing_cm = 0.03F;
using ByState = std::array<double, template_count>;

/// The probability of the alleles of `haplotype` at markers [first, end) jointly with each state
/// at marker `at`, summed over every sequence of states.
ByState enumerate_paths(const HaplotypeMatrix& templates, Block haplotype, std::size_t first,
                        std::size_t end, std::size_t at) {
    const double switch_probability = test_model.compute_switch_probability(spacing_cm);
    std::size_t sequence_count = 1;
    for (std::size_t marker = 0; marker < marker_count; ++marker) sequence_count *= template_count;
    ByState sums{};
    for (std::size_t sequence = 0; sequence < sequence_count; ++sequence) {
        std::array<std::size_t, marker_count> states{};
        double probability = 1;
        for (std::size_t marker = 0, digits = sequence; marker < marker_count;
             ++marker, digits /= template_count) {
            states[marker] = digits % template_count;
            const bool stays = marker > 0 && states[marker] == states[marker - 1];
            if (marker > 0)
                probability *=
                    switch_probability / template_count + (stays ? 1 - switch_probability : 0);
            const bool differs =
                ((templates.row(0)[states[marker]] ^ haplotype) & get_marker_bit(marker)) != 0;
            if (differs && marker >= first && marker < end)
                probability *= test_model.mismatch_probability;
        }
        sums[states[at]] += probability;
    }
    return sums;
}

double sum_states(const ByState& values) {
    return std::ranges::fold_left(values, 0.0, std::plus{});
}

void check_proportional(const Floats& actual, const ByState& expected) {
    for (std::size_t state = 0; state < template_count; ++state) {
        const float total = actual[0] + actual[1] + actual[2];
        CHECK(actual[state] / total == Approx(expected[state] / sum_states(expected)).margin(1e-5));
    }
}

struct HmmFixture {
    HaplotypeMatrix templates;
    MosaicStates states;
    Block alleles = 0;  ///< Of haplotype 0.
    std::vector<Step> steps;

    HmmFixture(std::uint64_t seed, Block heterozygous) {
        RandomGenerator random(seed);
        templates = make_random_matrix(template_count, 1, random);
        states.select(PbwtIndex(templates), {}, {}, template_count);
        alleles = static_cast<Block>(random.sample_index(1U << marker_count));
        for (std::size_t marker = 0; marker < marker_count; ++marker) {
            const Block bit = get_marker_bit(marker);
            steps.push_back({.homozygous = bit & ~heterozygous,
                             .heterozygous = bit & heterozygous,
                             .alleles = alleles,
                             .distance_cm = spacing_cm});
        }
    }
};

TEST_CASE("forward and backward values equal those of enumeration") {
    const HmmFixture fixture(GENERATE(1, 2, 3, 4), 0);
    ForwardBackward<1>().run(
        test_model, fixture.states, fixture.steps, {},
        [&](std::size_t step, std::size_t, const auto& junction) {
            check_proportional(junction.recursion.predict(junction.forward[0], 0),
                               enumerate_paths(fixture.templates, fixture.alleles, 0, step, step));
            check_proportional(
                junction.backward[0].paths[0],
                enumerate_paths(fixture.templates, fixture.alleles, step, marker_count, step));
        });
}

TEST_CASE("phase and state posteriors between four heterozygotes equal those of enumeration") {
    constexpr Block heterozygous = 0b11011;
    constexpr std::size_t middle = 2;
    const HmmFixture fixture(GENERATE(1, 2, 3, 4), heterozygous);
    std::array<std::array<double, 4>, 4> expected_phase{};
    ByState expected_states{};
    double total = 0;
    for (Block left = 0; left < 4; ++left) {
        for (Block right = 0; right < 4; ++right) {
            const Block haplotype =
                left / 2 | left % 2 << 1 | (fixture.alleles & ~heterozygous) | right << 3;
            const ByState own =
                enumerate_paths(fixture.templates, haplotype, 0, marker_count, middle);
            const double other = sum_states(enumerate_paths(
                fixture.templates, haplotype ^ heterozygous, 0, marker_count, middle));
            total += expected_phase[left][right] = sum_states(own) * other;
            for (std::size_t state = 0; state < template_count; ++state)
                expected_states[state] += own[state] * other;
        }
    }
    bool was_checked = false;
    ForwardBackward<2>().run(
        test_model, fixture.states, fixture.steps, {},
        [&](std::size_t step, std::size_t, const auto& junction) {
            if (step != middle) return;
            const auto likelihoods = junction.compute_likelihoods();
            const auto phase = junction.infer_phase(likelihoods);
            for (std::size_t index = 0; index < 16; ++index) {
                CHECK(phase[index / 4][index % 4] ==
                      Approx(expected_phase[index / 4][index % 4] / total).margin(1e-5));
            }
            LaneVector<Floats> posteriors(2);
            junction.compute_posteriors(
                likelihoods, phase, [](std::size_t, std::size_t) { return false; },
                posteriors.data());
            for (std::size_t state = 0; state < template_count; ++state) {
                // The kernel skips phasings of negligible probability.
                CHECK((posteriors[0][state] + posteriors[1][state]) / 2 ==
                      Approx(expected_states[state] / total).margin(0.005));
            }
            was_checked = true;
        });
    CHECK(was_checked);
}

TEST_CASE("state posteriors of a phased sample equal those of enumeration, for each haplotype") {
    constexpr Block heterozygous = 0b10111;
    const HmmFixture fixture(GENERATE(1, 2, 3, 4), heterozygous);
    const std::array haplotypes{fixture.alleles, fixture.alleles ^ heterozygous};
    const TargetSample sample{PhaseStatus::phased, {Diplotype{DiplotypeBlock{haplotypes}}}};
    std::vector<double> markers_cm;
    for (std::size_t marker = 0; marker < marker_count; ++marker)
        markers_cm.push_back(spacing_cm * static_cast<double>(marker));
    SampleModel model;
    model.compute_posteriors(test_model, fixture.states, markers_cm, sample, 0, markers_cm.back());
    for (std::size_t marker = 0; marker < marker_count; ++marker) {
        for (std::size_t side = 0; side < 2; ++side) {
            // Step 0 is the left flank.
            check_proportional(
                *model.get_posteriors(marker + 1, side),
                enumerate_paths(fixture.templates, haplotypes[side], 0, marker_count, marker));
        }
    }
}

}  // namespace
}  // namespace imputiq::haplotype
