#include "harmonize/strand.hpp"

#include <catch2/catch.hpp>

namespace imputiq::harmonize {
namespace {

StrandEvidence make_evidence(int ambiguous_count, int ambiguous_discordant, int control_count,
                             int control_discordant) {
    StrandEvidence evidence;
    for (int index = 0; index < ambiguous_count; ++index)
        evidence.add_agreement({.ref = "A", .alt = "T"}, index < ambiguous_discordant ? -1 : 1);
    for (int index = 0; index < control_count; ++index)
        evidence.add_agreement({.ref = "A", .alt = "G"}, index < control_discordant ? -1 : 1);
    return evidence;
}

TEST_CASE("A/T SNPs conflict only if they are more discordant than the control", "[harmonize]") {
    CHECK(make_evidence(100, 10, 900, 0).find_conflict());
    CHECK_FALSE(make_evidence(100, 10, 900, 90).find_conflict());
    // With no discordant control, P is 0.1 to the power of the discordant count.
    CHECK_FALSE(make_evidence(100, 3, 900, 0).find_conflict());
    CHECK(make_evidence(100, 5, 900, 0).find_conflict());
    CHECK_FALSE(make_evidence(10'000, 40, 90'000, 0).find_conflict());
    CHECK_FALSE(StrandEvidence().find_conflict());
}

TEST_CASE("flips conflict above 0.5% of the matches", "[harmonize]") {
    StrandEvidence evidence;
    for (int index = 0; index < 199; ++index) evidence.add_match(AlleleMatch::swapped);
    evidence.add_match(AlleleMatch::flipped);
    CHECK_FALSE(evidence.find_conflict());
    evidence.add_match(AlleleMatch::flipped_swapped);
    CHECK(evidence.find_conflict() == "2 of 201 shared variants are on the opposite strand");
}

TEST_CASE("stored parts merge to the evidence of a single pass", "[harmonize]") {
    StrandEvidence evidence = make_evidence(40, 3, 400, 1);
    evidence.merge(StrandEvidence(make_evidence(60, 4, 500, 0).to_counts()));
    CHECK(evidence.to_counts() == make_evidence(100, 7, 900, 1).to_counts());
    CHECK(evidence.find_conflict());
}

}  // namespace
}  // namespace imputiq::harmonize
