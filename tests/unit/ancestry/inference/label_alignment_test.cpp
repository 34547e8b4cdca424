#include "ancestry/inference/label_alignment.hpp"

#include <catch2/catch.hpp>

using namespace imputiq::ancestry;

TEST_CASE("equal ancestries are aligned by sample fractions, or else by diversity", "[labels]") {
    const auto make_profile = [](std::vector<double> diversity, std::size_t stride, double sign) {
        AncestryProfile result{100, std::move(diversity)};
        for (std::size_t sample = 0; sample < 64; ++sample) {
            const double fraction = 0.5 + sign * (sample / stride % 2 == 0 ? 0.1 : -0.1);
            result.sample_fractions.insert(result.sample_fractions.end(), {fraction, 1 - fraction});
        }
        return result;
    };
    std::vector profiles{make_profile({1, 1}, 1, 1), make_profile({1, 1}, 1, -1),
                         make_profile({1, 1}, 1, 1)};
    const auto matches = align_labels(profiles);
    CHECK(matches[1].permutation == LabelPermutation{1, 0});
    CHECK(matches[2].permutation == LabelPermutation{0, 1});
    CHECK(matches[1].log_odds > 3);
    CHECK(match_labels(make_profile({1.05, 0.95}, 1, 1), make_profile({0.95, 1.05}, 2, 1))
              .permutation == LabelPermutation{1, 0});
    CHECK(match_labels(make_profile({1, 1}, 1, 1), make_profile({1, 1}, 2, 1)).log_odds < 0.01);
}
