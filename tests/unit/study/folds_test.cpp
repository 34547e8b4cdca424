#include "study/folds.hpp"

#include <catch2/catch.hpp>

#include <algorithm>
#include <ranges>
#include <set>
#include <string>
#include <vector>

namespace imputiq::study {
namespace {

using FoldNames = std::vector<std::set<std::string>>;

const std::vector<std::string> sample_names{"a1", "a2", "a3", "a4", "a5", "a6", "b1", "b2", "b3"};

/// A sample's group is the first letter of its name.
FoldNames assign_named_folds(const std::vector<std::string>& names,
                             const std::vector<RelatedPair>& pairs, std::size_t fold_count,
                             std::uint64_t seed = 1) {
    const auto samples = std::ranges::to<std::vector>(std::views::iota(0UZ, names.size()));
    std::vector<std::string> groups = names;
    for (std::string& group : groups) group.resize(1);
    FoldNames folds;
    for (const auto& fold : assign_folds(find_families(samples, pairs, Degree::second), names,
                                         groups, fold_count, seed)) {
        folds.emplace_back();
        for (const std::size_t sample : fold) folds.back().insert(names[sample]);
    }
    return folds;
}

TEST_CASE("families are the connected components of the pairs up to the given degree") {
    const std::vector<std::size_t> samples{0, 1, 2, 4, 5};
    const std::vector<RelatedPair> pairs{
        {0, 2, Degree::duplicate}, {2, 4, Degree::first}, {4, 5, Degree::second}};
    const auto find_sorted_families = [&](Degree degree) {
        return std::ranges::to<std::set>(find_families(samples, pairs, degree));
    };
    CHECK(find_sorted_families(Degree::duplicate) == std::set<Family>{{0, 2}, {1}, {4}, {5}});
    CHECK(find_sorted_families(Degree::first) == std::set<Family>{{0, 2, 4}, {1}, {5}});
    CHECK(find_sorted_families(Degree::second) == std::set<Family>{{0, 2, 4, 5}, {1}});
}

TEST_CASE("folds are balanced in size and in each group") {
    const FoldNames folds = assign_named_folds(sample_names, {}, 3);
    REQUIRE(folds.size() == 3);
    for (const auto& fold : folds) {
        CHECK(fold.size() == 3);
        CHECK(std::ranges::count(fold, 'b', [](const std::string& name) { return name[0]; }) == 1);
    }
}

TEST_CASE("a family is in one fold, and no fold is empty") {
    const FoldNames folds = assign_named_folds(sample_names, {{0, 1}, {1, 8}}, 20);
    CHECK(folds.size() == 7);
    CHECK(std::ranges::contains(folds, std::set<std::string>{"a1", "a2", "b3"}));
}

TEST_CASE("folds depend on the seed, and not on the order of the samples") {
    const FoldNames folds = assign_named_folds(sample_names, {}, 3);
    CHECK(assign_named_folds({sample_names.rbegin(), sample_names.rend()}, {}, 3) == folds);
    CHECK(assign_named_folds(sample_names, {}, 3, 2) != folds);
}

}  // namespace
}  // namespace imputiq::study
