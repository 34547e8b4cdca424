#include <catch2/catch.hpp>

#include <cmath>

#include "ancestry/models/switch/expectation_step.hpp"
#include "ancestry/models/switch/pair_frequencies.hpp"
#include "ancestry/models/switch/pruning.hpp"
#include "util/random.hpp"

namespace {

using namespace imputiq::ancestry;

/// Unphased samples with missing calls and random ancestry changes.
SampleBatch simulate_batch(std::size_t marker_count) {
    imputiq::RandomGenerator random(5);
    SampleBatch batch{0, 40, 0, std::vector<BatchCalls>(marker_count)};
    std::array<std::size_t, 80> ancestry{};
    for (BatchCalls& calls : batch.calls) {
        const std::array frequencies{random.sample_uniform(), random.sample_uniform()};
        for (std::size_t haplotype = 0; haplotype < ancestry.size(); ++haplotype) {
            if (random.sample_uniform() < 0.04) ancestry[haplotype] = random.sample_index(2);
            const std::uint64_t alt =
                random.sample_uniform() < frequencies[ancestry[haplotype]] ? 1 : 0;
            (haplotype % 2 == 0 ? calls.first : calls.second) |= alt << (haplotype / 2);
        }
        calls.missing = std::uint64_t{1} << random.sample_index(40);
        calls.first &= ~calls.missing;
        calls.second &= ~calls.missing;
        calls.unphased = calls.first ^ calls.second;
    }
    return batch;
}

double log_beta(const AlleleCounts& counts) {
    const double ref = counts.ref + 1.0;
    const double alt = counts.alt + 1.0;
    return std::lgamma(ref) + std::lgamma(alt) - std::lgamma(ref + alt);
}

/// The EM objective after an E-step with the weights of `prior` + `counts`: its log probability
/// minus the divergence of the frequencies' posterior from their prior.
double compute_objective(Tempering tempering, const ExpectationResult& expectation,
                         const std::vector<AlleleCounts>& prior,
                         const std::vector<AlleleCounts>& counts) {
    const auto combined = add_counts(counts, prior);
    const auto weights = compute_integrated_weights(combined);
    double divergence = 0;
    for (std::size_t index = 0; index < combined.size(); ++index) {
        divergence += log_beta(prior[index]) - log_beta(combined[index]) +
                      counts[index].ref * std::log(double{weights[index][0]}) +
                      counts[index].alt * std::log(double{weights[index][1]});
    }
    return expectation.log_probability - (tempering == Tempering::none ? 1 : 0.75) * divergence;
}

}  // namespace

TEST_CASE("the expected log emission is a difference of digammas", "[estimation]") {
    // With a ALT and b REF seen it is -(1/(a+1) + ... + 1/(a+b+1)). The paper's alternating sum
    // has the wrong sign at these counts.
    double expected = 0;
    for (int term = 31; term <= 61; ++term) expected -= 1.0 / term;
    CHECK(std::log(compute_integrated_weights({{30, 30}})[0][1]) == Approx(expected));
    CHECK(std::log(compute_integrated_weights({{1, 0}})[0][1]) == Approx(-1.5));
    CHECK(std::log(compute_integrated_weights({{1, 0}})[0][0]) == Approx(-0.5));
}

TEST_CASE("the EM objective is non-decreasing", "[estimation]") {
    const PathMode paths = GENERATE(PathMode::best, PathMode::all);
    const Tempering tempering = GENERATE(Tempering::none, Tempering::three_quarters);
    constexpr std::size_t marker_count = 150;
    std::vector<double> cm;
    std::vector<AlleleCounts> prior;
    for (std::size_t marker = 0; marker < marker_count; ++marker) {
        cm.push_back(0.5 * static_cast<double>(marker));
        for (const std::size_t k : {marker % 3, marker % 4})
            prior.push_back({1, static_cast<float>(k)});
    }
    const ExpectationStep expectation_step(cm, {simulate_batch(marker_count)}, tempering);
    std::vector<AlleleCounts> counts(prior.size());
    std::vector<double> objectives;
    for (int step = 0; step < 15; ++step) {
        const ExpectationResult expectation = expectation_step.run(
            {8, {0.6, 0.4}}, compute_integrated_weights(add_counts(counts, prior)), paths);
        objectives.push_back(compute_objective(tempering, expectation, prior, counts));
        counts = expectation.counts;
    }
    for (std::size_t step = 1; step < objectives.size(); ++step)
        CHECK(objectives[step] >= objectives[step - 1] - 0.002);
    CHECK(objectives.back() > objectives[1] + 1);
}

TEST_CASE("a heterozygote's ALT is apportioned between two ancestries by their odds",
          "[estimation]") {
    // Unadmixed samples 0/0 and 1/1, and a heterozygote with both ancestries.
    const LabeledBatch samples{{0, 3, 0, {{0b110, 0b010, 0, 0b100}}},
                               {{{1, 0}}, {{1, 0}}, {{1, 1}}, {{1, 1}}, {{1, 1}}, {{1, 0}}}};
    const auto counts = count_alleles_by_ancestry({samples}, 2, {});
    CHECK(counts[0].ref + counts[0].alt == Approx(3));
    CHECK(counts[0].alt + counts[1].alt == Approx(3));
    const float odds = std::pow((counts[0].alt + 0.5F) / (counts[0].ref + 0.5F), 2.0F);
    CHECK(counts[0].alt == Approx(odds / (1 + odds)));
    CHECK(counts[0].alt < 0.03);
}

TEST_CASE("pruning retains the more informative of two markers in LD, if they are close",
          "[estimation]") {
    const BatchCalls tag{0x5555555555555555, 0x3333333333333333};
    const BatchCalls other{0x0F0F0F0F0F0F0F0F, 0x00FF00FF00FF00FF};
    const LabeledBatch samples =
        label_unadmixed({0, 64, 0, {tag, other, tag, tag}}, std::vector<std::uint8_t>(64));
    const MarkerGrid retained = prune_markers({0, 0.1, 0.2, 30}, {samples}, 1, {1, 2, 3, 1});
    CHECK(retained.markers == std::vector<std::uint32_t>{1, 2, 3});
    CHECK(retained.ends == std::vector<std::uint32_t>{2, 3, 4});
}

TEST_CASE("pair frequencies resolve double heterozygotes", "[estimation]") {
    // Only REF-REF and ALT-ALT haplotypes exist; half the samples are unphased heterozygotes.
    const BatchCalls calls{0x5555555555555555, 0x3333333333333333, 0, 0x6666666666666666};
    const auto pairs = estimate_pair_frequencies(
        {label_unadmixed({0, 64, 0, {calls, calls}}, std::vector<std::uint8_t>(64))}, 1, {});
    CHECK(pairs[1][1][1] == Approx(65.0 / 132).margin(0.001));
    CHECK(pairs[1][0][1] == Approx(1.0 / 132).margin(0.001));
}
