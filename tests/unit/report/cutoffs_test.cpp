#include "report/statistics/cutoffs.hpp"

#include <catch2/catch.hpp>

using namespace imputiq::report;

namespace {

using CutoffFolds = std::array<ScoreHistogram, validation_fold_count>;

CutoffFolds make_identical_folds(std::initializer_list<std::pair<double, OutcomeCounts>> bins) {
    CutoffFolds folds;
    for (ScoreHistogram& fold : folds) {
        for (const auto& [score, outcomes] : bins) fold.add(score, outcomes);
    }
    return folds;
}

}  // namespace

TEST_CASE("a score of exactly the cut-off is retained, and NaN never is") {
    for (int cutoff = 1; cutoff <= 100; ++cutoff) {
        ScoreHistogram histogram;
        histogram.add(cutoff / 100.0, {1, 1, 0});
        histogram.add(cutoff / 100.0 - 0.0001, {10, 0, 0});
        histogram.add(NAN, {100, 0, 0});
        CHECK(histogram.count_retained(cutoff).variant_count == 1);
    }
}

TEST_CASE("the recommended cut-off is the lowest that reaches target_precision") {
    // From 0.71 up, 95% are well imputed. With the variants at 0.70, it is 240 of 300.
    const CutoffRecommendation recommendation =
        recommend_cutoff(make_identical_folds({{0.70, {100, 50, 20}}, {0.95, {200, 190, 1}}}), 0.9);
    CHECK(recommendation.cutoff == 71);
    CHECK(recommendation.status == CutoffStatus::validated);
    CHECK(recommendation.held_out.variant_count == 1000);
    CHECK(recommendation.histogram.count_retained(30).false_positive_count == 105);
}

TEST_CASE("a small count of well-imputed variants does not reach the target") {
    const CutoffRecommendation recommendation =
        recommend_cutoff(make_identical_folds({{0.5, {200, 100, 0}}, {0.99, {2, 2, 0}}}), 0.9);
    CHECK(recommendation.status == CutoffStatus::unreachable);
    CHECK(recommendation.cutoff == 51);
}

TEST_CASE("a class is dropped if no cut-off has a precision bound above 0.5") {
    const CutoffRecommendation recommendation =
        recommend_cutoff(make_identical_folds({{0.5, {200, 20, 0}}, {0.99, {20, 10, 0}}}), 0.9);
    CHECK(recommendation.status == CutoffStatus::unreachable);
    CHECK_FALSE(recommendation.cutoff);
}

TEST_CASE("four variants change the status and not the cut-off") {
    CutoffFolds folds = make_identical_folds({{0.5, {100, 10, 0}}, {0.99, {20, 19, 0}}});
    const CutoffRecommendation above_target = recommend_cutoff(folds, 0.9);
    folds[0].add(0.99, {4, 0, 0});
    const CutoffRecommendation below_target = recommend_cutoff(folds, 0.9);
    CHECK(above_target.status != CutoffStatus::unreachable);
    CHECK(below_target.status == CutoffStatus::unreachable);
    CHECK(above_target.cutoff == 51);
    CHECK(below_target.cutoff == 51);
}

TEST_CASE("a class needs 500 variants") {
    CutoffFolds folds;
    folds[0].add(0.9, {499, 499, 0});
    CHECK(recommend_cutoff(folds, 0.9).status == CutoffStatus::too_few_variants);
    CHECK(recommend_cutoff(folds, 0.9).cutoff == 30);
    folds[0].add(0.9, {1, 1, 0});
    CHECK(recommend_cutoff(folds, 0.9).cutoff == 30);
    CHECK(recommend_cutoff(folds, 0.9).status == CutoffStatus::not_validated);
}

TEST_CASE("a cut-off that one fold contradicts fails cross-validation") {
    CutoffFolds folds = make_identical_folds({{0.9, {200, 190, 0}}});
    folds[2].add(0.5, {300, 0, 0});
    const CutoffRecommendation recommendation = recommend_cutoff(folds, 0.9);
    CHECK(recommendation.cutoff == 51);
    // Without fold 2 the rule selects 0.3, which retains its 300 poorly imputed variants.
    CHECK(recommendation.held_out.variant_count == 1300);
    CHECK(recommendation.held_out.well_imputed == 950);
    CHECK(recommendation.status == CutoffStatus::below_target);
}
