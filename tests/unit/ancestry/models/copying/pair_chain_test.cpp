#include <catch2/catch.hpp>

#include <cmath>

#include "ancestry/models/copying/calibration.hpp"
#include "ancestry/models/copying/pair_chain.hpp"
#include "util/random.hpp"

namespace imputiq::ancestry::copying {
namespace {

constexpr std::size_t chain_windows = 4;
constexpr std::size_t chain_ancestries = 3;
constexpr std::size_t chain_pairs = chain_ancestries * chain_ancestries;

/// Sums over every path of ancestry pairs and switch errors, for the sample in one lane.
struct PairPathEnumeration {
    const CopyingLikelihoods& likelihoods;
    const MarkerWindows& windows;
    const PairRates& rates;
    std::size_t lane;

    double total = 0;
    double changes = 0;
    double switch_errors = 0;
    std::array<double, chain_ancestries> unadmixed{};
    std::array<std::array<double, chain_pairs>, chain_windows> pairs{};
    std::array<std::size_t, chain_windows> path{};

    [[nodiscard]] double compute_emission(std::size_t w, std::size_t k, bool second) const {
        double sum = 0;
        for (std::size_t source = 0; source < chain_ancestries; ++source) {
            const FloatPair& fractions = likelihoods[w * chain_ancestries + source];
            const double fraction = second ? fractions.second[lane] : fractions.first[lane];
            const double error_probability =
                rates.regularization.error_probabilities[w * chain_ancestries + source];
            sum += rates.regularization.shrinkage_weights[k * chain_ancestries + source] *
                   (fraction + error_probability * (1 - fraction));
        }
        return sum;
    }

    void extend_path(std::size_t w, double weight, int path_changes, int path_switch_errors) {
        if (w == chain_windows) {
            total += weight;
            changes += weight * path_changes;
            switch_errors += weight * path_switch_errors;
            if (path_changes == 0 && path[0] % (chain_ancestries + 1) == 0)
                unadmixed[path[0] % chain_ancestries] += weight;
            for (std::size_t window = 0; window < w; ++window)
                pairs[window][path[window]] += weight;
            return;
        }
        const double gap_cm = windows[w].gap_cm;
        const double stay = w == 0 ? 0
                                   : compute_survival(static_cast<float>(
                                         gap_cm * (rates.admixture.generations - 1) / 100));
        const double swap =
            (1 - compute_survival(static_cast<float>(2 * gap_cm * rates.switch_errors_per_cm))) / 2;
        const auto compute_transition = [&](std::size_t from, std::size_t to) {
            return (from == to ? stay : 0) + (1 - stay) * rates.admixture.fractions[to];
        };
        const std::size_t previous = w == 0 ? 0 : path[w - 1];
        for (const bool swapped : {false, true}) {
            std::array from{previous / chain_ancestries, previous % chain_ancestries};
            if (swapped) std::swap(from[0], from[1]);
            for (path[w] = 0; path[w] < chain_pairs; ++path[w]) {
                const std::size_t a = path[w] / chain_ancestries;
                const std::size_t b = path[w] % chain_ancestries;
                const double step = (swapped ? swap : 1 - swap) * compute_transition(from[0], a) *
                                    compute_transition(from[1], b);
                extend_path(
                    w + 1,
                    weight * step * compute_emission(w, a, false) * compute_emission(w, b, true),
                    w == 0 ? 0 : path_changes + (a != from[0]) + (b != from[1]),
                    path_switch_errors + (swapped && from[0] != from[1]));
            }
        }
    }
};

TEST_CASE("the pair chain's posteriors and counts match enumeration", "[haplotype]") {
    RandomGenerator random(4);
    const auto next_uniform = [&] { return static_cast<float>(random.sample_uniform()); };
    const MarkerWindows windows{{.gap_cm = 1}, {.gap_cm = 2}, {.gap_cm = 0.5F}, {.gap_cm = 3}};
    PairRates rates{{20, {0.5, 0.3, 0.2}}, 0.1};
    rates.regularization.shrinkage_weights = {0.8F, 0.2F, 0, 0.15F, 0.75F, 0.1F, 0, 0.1F, 0.9F};
    CopyingLikelihoods likelihoods(chain_windows * chain_ancestries);
    for (FloatPair& fractions : likelihoods) {
        fractions = {Floats{} + next_uniform(), Floats{} + next_uniform()};
        rates.regularization.error_probabilities.push_back(next_uniform() / 5);
    }
    // The seven unused lanes must not contribute to the counts.
    const PairPosteriors actual =
        compute_pair_posteriors({.sample_count = 1}, likelihoods, windows, rates);
    PairPathEnumeration exact{likelihoods, windows, rates, 0};
    exact.extend_path(0, 1, 0, 0);

    double first_ancestry_cm = 0;
    for (std::size_t w = 0; w < chain_windows; ++w) {
        for (std::size_t pair = 0; pair < chain_pairs; ++pair) {
            const double expected = exact.pairs[w][pair] / exact.total;
            const float posterior = actual.pairs[w * chain_pairs + pair][0];
            CHECK(posterior == Approx(expected).epsilon(1e-4));
            const int copies = (pair / chain_ancestries == 0) + (pair % chain_ancestries == 0);
            if (w > 0) first_ancestry_cm += expected * copies * windows[w].gap_cm;
        }
    }
    CHECK(actual.counts.all_samples.changes == Approx(exact.changes / exact.total).epsilon(1e-4));
    CHECK(actual.counts.switch_errors == Approx(exact.switch_errors / exact.total).epsilon(1e-4));
    CHECK(actual.counts.all_samples.morgans[0] == Approx(first_ancestry_cm / 100).epsilon(1e-4));

    rates.unadmixed = {0, 50, 0};
    const PairPosteriors mixed =
        compute_pair_posteriors({.sample_count = 1}, likelihoods, windows, rates);
    const double added = 50 * exact.unadmixed[1];
    const float both_second = mixed.at(2, 1, 1)[0];
    CHECK(both_second == Approx((exact.pairs[2][4] + added) / (exact.total + added)).epsilon(1e-4));
    CHECK(mixed.counts.admixed.changes ==
          Approx(exact.changes / (exact.total + added)).epsilon(1e-4));
}

TEST_CASE("unadmixed weights reflect only the excess over the expected count", "[haplotype]") {
    const Floats half{1, 1, 1, 1, 0, 0, 0, 0};
    const auto weights = [&](double prior) {
        return fit_unadmixed_weights(
            std::vector<UnadmixedPaths>(10, {{prior, half}, {prior, Floats{}}}), 80);
    };
    CHECK(weights(0.5).empty());
    // About 40 are unadmixed, where 41 admixed ones (one is the prior's) would leave 0.041.
    CHECK(weights(0.001).at(0) == Approx(40 / 0.041).epsilon(0.01));
    CHECK(weights(0.001).at(1) == 0);
}

TEST_CASE("calibration raises the odds near the ends of long tracts and lowers them elsewhere",
          "[haplotype]") {
    const PosteriorCalibration calibration(true);
    const auto expect_power = [](double power) { return Approx(1 / (1 + std::pow(3, -power))); };
    CHECK(calibration.calibrate_posterior(0.75F, 0.5, 20) == expect_power(1.35));
    CHECK(calibration.calibrate_posterior(0.75F, 0.5, 3) == expect_power(0.62));
    CHECK(calibration.calibrate_posterior(0.75F, HUGE_VAL, HUGE_VAL) == expect_power(0.62));
    CHECK(calibration.calibrate_posterior(0.5F, 1.5, 6) == 0.5F);
    CHECK(calibration.calibrate_posterior(1, 1.5, 6) == 1);
}

TEST_CASE("shrinkage weights are large only between ancestries with low Fst", "[haplotype]") {
    const auto weights = compute_shrinkage_weights({{10, 90}, {10, 90}, {90, 10}}, 3);
    CHECK(weights[0] == Approx(weights[1]));
    CHECK(weights[0] + weights[1] + weights[2] == Approx(1));
    CHECK(weights[8] > 0.99);
}

}  // namespace
}  // namespace imputiq::ancestry::copying
