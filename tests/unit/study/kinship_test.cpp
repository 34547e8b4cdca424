#include <catch2/catch.hpp>

#include "study/kinship.hpp"
#include "study/relatives.hpp"
#include "util/random.hpp"

namespace imputiq::study {
namespace {

constexpr std::size_t pair_count = 100;

/// Sample 2i + 1 inherits each allele of sample 2i with a probability that rises with i from 0 to
/// 1.
Fingerprints make_graded_pairs() {
    RandomGenerator random(1);
    MarkerSampler sampler;
    for (std::int64_t pos = 1; pos <= 6000; ++pos) {
        const double frequency = 0.5 * random.sample_uniform();
        const auto sample_allele = [&] { return random.sample_uniform() < frequency; };
        Genotypes calls(2 * pair_count);
        for (std::size_t pair = 0; pair < pair_count; ++pair) {
            const auto inherit_allele = [&](bool allele) {
                return random.sample_index(pair_count - 1) < pair ? allele : sample_allele();
            };
            const Call call{sample_allele(), sample_allele()};
            calls.set_call(2 * pair, call);
            calls.set_call(2 * pair + 1, {inherit_allele(call.first), inherit_allele(call.second),
                                          random.sample_index(50) == 0});
        }
        sampler.add_site({"1", pos, ".", "A", "G"}, calls, {});
    }
    return sampler.build_fingerprints(2 * pair_count, 0);
}

TEST_CASE("the early exit affects only pairs beyond the thresholds") {
    const Fingerprints fingerprints = make_graded_pairs();
    const KinshipThresholds any_pair{.distance = 4};
    for (const KinshipThresholds thresholds :
         {KinshipThresholds{0}, KinshipThresholds{0.16}, KinshipThresholds{0.16, 0.177},
          KinshipThresholds{0.16, 0.0884}}) {
        std::size_t match_count = 0;
        for (std::size_t pair = 0; pair < pair_count; ++pair) {
            const Relatedness complete = fingerprints.compare(2 * pair, 2 * pair + 1, any_pair);
            if (complete.distance > thresholds.distance && complete.kinship < thresholds.kinship)
                continue;
            const Relatedness early_stopped =
                fingerprints.compare(2 * pair, 2 * pair + 1, thresholds);
            CHECK(early_stopped.distance == complete.distance);
            CHECK(early_stopped.kinship == complete.kinship);
            ++match_count;
        }
        CHECK(match_count > 0);
        CHECK(fingerprints.compare(0, 1, any_pair).kinship != Relatedness{}.kinship);
        CHECK(fingerprints.compare(0, 1, thresholds).kinship == Relatedness{}.kinship);
    }
}

TEST_CASE("the search finds each related pair once, at any indices in the sample lists") {
    const Fingerprints fingerprints = make_graded_pairs();
    // The last pairs are all related. Their first members come first, and then their second.
    constexpr std::size_t related_count = 37;
    std::vector<std::size_t> all_samples;
    for (const std::size_t member : {0, 1}) {
        for (std::size_t pair = pair_count - related_count; pair < pair_count; ++pair)
            all_samples.push_back(2 * pair + member);
    }
    const auto check_pairs = [&](std::span<const std::size_t> samples,
                                 std::span<const std::size_t> reference_rows) {
        const Relatives search_result = find_relatives(fingerprints, samples, reference_rows, 200);
        REQUIRE(search_result.pairs.size() == related_count);
        for (std::size_t index = 0; index < related_count; ++index) {
            CHECK(search_result.pairs[index].left == all_samples[related_count + index]);
            CHECK(search_result.pairs[index].right == all_samples[index]);
        }
    };
    check_pairs(all_samples, all_samples);
    check_pairs(std::span(all_samples).last(related_count),
                std::span(all_samples).first(related_count));
}

}  // namespace
}  // namespace imputiq::study
