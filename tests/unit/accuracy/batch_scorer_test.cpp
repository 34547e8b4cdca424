#include "accuracy/batch_scorer.hpp"

#include <catch2/catch.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace imputiq::accuracy {
namespace {

struct CollectedScores {
    std::vector<VariantScores> variants;

    void add_scored(const VariantScores& scores, const PloidyAccumulators& /*tallies*/) {
        variants.push_back(scores);
    }
    void add_excluded(const JoinedSite& /*joined*/, const AlleleCount& /*truth*/) {}
};

/// A site whose true ALT counts in samples A to D are 0, 1, 1 and 2.
JoinedSite make_site(std::string_view reason = {}) {
    JoinedSite joined{.site = {"1", 100, ".", "A", "G"}, .reason = reason, .truth = Genotypes(4)};
    joined.truth.set_call(1, {.first = true});
    joined.truth.set_call(2, {.second = true});
    joined.truth.set_call(3, {.first = true, .second = true});
    return joined;
}

TEST_CASE("posteriors in memory are scored and pooled over folds") {
    const std::vector<std::vector<std::string>> folds{{"A", "C"}, {"D", "B"}};
    const ScoredCohort cohort({"A", "B", "C", "D"}, folds);
    std::vector batch{make_site(), make_site(typed_reason), make_site(not_imputed_reason),
                      make_site("not_snp")};
    batch[0].parts.push_back(
        {0, {.sparse_entries = {{1, Posterior::from_probabilities(0, 1, 0)}}}});
    batch[0].parts.push_back(
        {1,
         {.sparse_entries = {{0, Posterior::from_probabilities(0, 0.25, 0.75)},
                             {1, Posterior::from_probabilities(0.5, 0.5, 0)}}}});

    BatchScorer scorer(cohort);
    std::vector<VariantScores> variants;
    for (const auto& output : scorer.score_batch<CollectedScores>(batch))
        variants.append_range(output.variants);

    // The four-sample example of accumulator_test.cpp.
    const double expected_iqs = (13.0 - 5.75) / (16 - 5.75);
    REQUIRE(variants.size() == 1);
    CHECK(variants[0].iqs == Approx(expected_iqs));
    CHECK(variants[0].r2 == Approx(1.75 * 1.75 / (2 * 1.671875)));

    const PooledResults pooled = scorer.finish(true);
    const auto samples = compute_sample_scores(pooled);
    CHECK(samples[1].concordance == Approx(0.5));
    CHECK(samples[3].concordance == Approx(0.75));

    // The typed site counts 1, the absent site 0, and the filtered site is not counted.
    const ReplicateSums& common =
        pooled.sums.run.classes[static_cast<std::size_t>(MafClass::common)].replicates[0];
    CHECK(common.variant_count == 3);
    CHECK(common.iqs.to_double() == Approx(expected_iqs + 1));
}

}  // namespace
}  // namespace imputiq::accuracy
