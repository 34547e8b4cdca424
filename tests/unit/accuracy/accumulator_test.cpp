#include "accuracy/accumulator.hpp"

#include <catch2/catch.hpp>

#include <vector>

#include "genome/frequency.hpp"

namespace imputiq::accuracy {
namespace {

struct TestSample {
    std::uint32_t truth;
    std::array<double, 3> probabilities;
    std::uint8_t ploidy = 2;
};

CentredMoments compute_moments(const std::vector<TestSample>& samples) {
    PloidyAccumulators accumulators;
    for (const auto& [truth, probabilities, ploidy] : samples) {
        GenotypeAccumulator& accumulator = accumulators[get_ploidy_index(ploidy)];
        ++accumulator.sample_count;
        accumulator.add({0, truth,
                         Posterior::from_probabilities(probabilities[0], probabilities[1],
                                                       probabilities[2], ploidy)});
    }
    return CentredMoments(accumulators);
}

TEST_CASE("each statistic matches a hand-computed four-sample example") {
    // e = 0, 0.5, 1, 1.75; f = 0, 0.5, 1, 3.25; z = 0, 0 (a tie), 1, 2.
    const CentredMoments sums =
        compute_moments({{0, {1, 0, 0}}, {1, {0.5, 0.5, 0}}, {1, {0, 1, 0}}, {2, {0, 0.25, 0.75}}});
    CHECK(sums.compute_concordance() == Approx(3.25 / 4));
    // Pc = (1 * 1.5 + 2 * 1.75 + 1 * 0.75) / 16.
    CHECK(sums.compute_iqs() == Approx((13.0 - 5.75) / (16 - 5.75)));
    // Centred sums: gg = 2, ee = 4.3125 - 3.25^2 / 4, ge = 5 - 3.25.
    CHECK(sums.compute_r2() == Approx(1.75 * 1.75 / (2 * 1.671875)));
    // ze = 4.5 - 3 * 3.25 / 4; the variance of the truth is 4.75 - 3.25^2 / 4, and of z 5 - 9 / 4.
    CHECK(sums.compute_beagle_r2() == Approx(2.0625 * 2.0625 / (2.109375 * 2.75)));
    // Theta is 3.25 / 8, and the posterior variances are 0.25 and 0.1875.
    CHECK(sums.compute_info() == Approx(1 - 0.4375 / (3.25 * (1 - 3.25 / 8))));
    CHECK(sums.compute_imputed_maf() == Approx(3.25 / 8));
}

TEST_CASE("IQS and r2 are undefined for a constant truth") {
    const CentredMoments sums = compute_moments({{1, {0, 1, 0}}, {1, {0.5, 0.5, 0}}});
    CHECK(std::isnan(sums.compute_iqs()));
    CHECK(std::isnan(sums.compute_r2()));
    CHECK(sums.compute_concordance() == Approx(0.75));
}

TEST_CASE("a constant dosage scores 0, even from different triples") {
    const CentredMoments sums =
        compute_moments({{0, {0.1, 0.8, 0.1}}, {1, {0.2, 0.6, 0.2}}, {2, {0.3, 0.4, 0.3}}});
    CHECK(sums.compute_r2() == 0);
    CHECK(sums.compute_beagle_r2() == 0);
}

TEST_CASE("calling every sample REF/REF has high concordance and an IQS of 0") {
    std::vector<TestSample> samples(99, {0, {1, 0, 0}});
    samples.push_back({1, {1, 0, 0}});
    const CentredMoments sums = compute_moments(samples);
    CHECK(sums.compute_concordance() == Approx(0.99));
    CHECK(sums.compute_iqs() == 0);
    CHECK(sums.compute_r2() == 0);
    CHECK(sums.compute_info() == 1);
    CHECK(adjust_score_for_means(sums.compute_info(), sums.compute_imputed_maf()) == 0);
}

TEST_CASE("INFO is 1 when every posterior is ALT/ALT with probability 1") {
    CHECK(compute_moments({{2, {0, 0, 1}}, {1, {0, 0, 1}}}).compute_info() == 1);
}

TEST_CASE("IQS is negative when calls are worse than chance") {
    CHECK(compute_moments({{0, {0, 1, 0}}, {1, {1, 0, 0}}}).compute_iqs() == Approx(-1));
}

TEST_CASE("triples are divided by their sum, and zeros are missing") {
    CHECK(Posterior::from_probabilities(0.25, 0.25, 0) ==
          Posterior::from_probabilities(0.5, 0.5, 0));
    CHECK(Posterior::from_probabilities(0, 0, 0) == Posterior::missing());
    CHECK(Posterior::from_probabilities(0, 0.5, 0.5).best_genotype == 1);
}

TEST_CASE("predicting ploidy alone scores 0") {
    // Each posterior equals the genotype frequencies of the sample's ploidy.
    const CentredMoments sums = compute_moments(
        {{1, {0, 0.5, 0.5}}, {2, {0, 0.5, 0.5}}, {0, {0.5, 0.5, 0}, 1}, {1, {0.5, 0.5, 0}, 1}});
    CHECK(sums.compute_iqs() == 0);
    CHECK(sums.compute_r2() == 0);
    CHECK(sums.compute_imputed_maf() == Approx(2.0 / 6));
    // The posterior variances sum to 1; expected are 2 * 2 * 0.75 * 0.25 and 2 * 0.5 * 0.5.
    CHECK(sums.compute_info() == Approx(1 - 1 / 1.25));
}

TEST_CASE("r2 is numerically stable for one heterozygote among 200,000 ALT/ALT samples") {
    std::vector<TestSample> samples(200'000, {2, {0, 0, 1}});
    samples[0] = {1, {0, 0.01, 0.99}};
    CHECK(compute_moments(samples).compute_r2() == Approx(1).epsilon(1e-5));
}

}  // namespace
}  // namespace imputiq::accuracy
