#include "ancestry/models/admixture.hpp"

#include <catch2/catch.hpp>

using namespace imputiq::ancestry;

TEST_CASE("generations are estimated from observable ancestry changes", "[admixture]") {
    // 1000 Morgans at 20:80 with g = 11 have 10 * 1000 * 2 * 0.2 * 0.8 changes.
    Admixture admixture{3, {0.5, 0.5}};
    const SufficientStatistics statistics{{200, 800}, 3200};
    CHECK_FALSE(update_admixture(admixture, statistics));
    CHECK(admixture.generations == Approx(11).margin(0.01));
    CHECK(admixture.fractions[0] == Approx(0.2).margin(0.001));
    CHECK(compute_implied_changes(admixture, statistics) == Approx(3200));
    CHECK(update_admixture(admixture, statistics));

    Admixture fixed{3, {0.5, 0.5}, true, true};
    update_admixture(fixed, statistics);
    CHECK(fixed.generations == 3);
    CHECK(fixed.fractions[0] == 0.5);
}
