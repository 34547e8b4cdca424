#include "harmonize/alignment.hpp"

#include <catch2/catch.hpp>

#include <string>
#include <utility>
#include <vector>

namespace imputiq::harmonize {
namespace {

/// One sample, homozygous for REF.
GenotypeRecord make_record(std::string ref, std::string alt) {
    return {{"1", 100, ".", std::move(ref), std::move(alt)}, Genotypes(1)};
}

TEST_CASE("only SNPs swap, and only unambiguous ones flip") {
    const auto match_strings = [](const char* ref, const char* alt, const char* other_ref,
                                  const char* other_alt) {
        return match_alleles(make_record(ref, alt).site, make_record(other_ref, other_alt).site);
    };
    CHECK(match_strings("A", "G", "G", "A") == AlleleMatch::swapped);
    CHECK(match_strings("A", "G", "T", "C") == AlleleMatch::flipped);
    CHECK(match_strings("A", "G", "C", "T") == AlleleMatch::flipped_swapped);
    CHECK(match_strings("A", "T", "T", "A") == AlleleMatch::swapped);
    CHECK(match_strings("A", "G", "A", "C") == AlleleMatch::none);
    CHECK(match_strings("A", "AT", "AT", "A") == AlleleMatch::none);
    CHECK(match_strings("A", "G", "G", ".") == AlleleMatch::swapped);
}

TEST_CASE("a record is recoded to the panel's alleles", "[harmonize]") {
    struct AlignmentCase {
        const char* ref;
        const char* alt;
        AlignmentStatus status;
        int alt_count;
    };
    const std::vector panel{make_record("A", "G")};
    for (const auto& [ref, alt, status, alt_count] :
         {AlignmentCase{"A", "G", AlignmentStatus::same, 0},
          AlignmentCase{"G", "A", AlignmentStatus::swapped, 2},
          AlignmentCase{"T", "C", AlignmentStatus::flipped, 0},
          AlignmentCase{"C", "T", AlignmentStatus::flipped_and_swapped, 2},
          AlignmentCase{"G", ".", AlignmentStatus::swapped, 2}}) {
        CAPTURE(ref, alt);
        std::vector cohort{make_record(ref, alt)};
        CHECK(align_to_panel(cohort, panel, {})[0].status == status);
        CHECK(cohort[0].site == panel[0].site);
        CHECK(cohort[0].calls.call(0).alt_count() == alt_count);
    }
}

AlignmentStatus align_record(GenotypeRecord record, const GenotypeRecord& panel,
                             AlignmentRules rules = {}) {
    return align_to_panel({&record, 1}, {&panel, 1}, rules)[0].status;
}

TEST_CASE("another ALT is another variant, and another REF a conflict", "[harmonize]") {
    CHECK(align_record(make_record("A", "C"), make_record("A", "G")) ==
          AlignmentStatus::not_in_panel);
    CHECK(align_record(make_record("C", "A"), make_record("A", "G")) ==
          AlignmentStatus::allele_conflict);
}

TEST_CASE("the rules decide on indel swaps and on A/T SNPs", "[harmonize]") {
    const GenotypeRecord deletion = make_record("AT", "A");
    CHECK(align_record(make_record("A", "AT"), deletion) == AlignmentStatus::not_in_panel);
    CHECK(align_record(make_record("A", "AT"), deletion, {.swap_indels = true}) ==
          AlignmentStatus::swapped);
    const GenotypeRecord ambiguous = make_record("A", "T");
    CHECK(align_record(make_record("T", "A"), ambiguous) == AlignmentStatus::swapped);
    CHECK(align_record(ambiguous, ambiguous, {.drop_ambiguous = true}) ==
          AlignmentStatus::strand_ambiguous);
}

TEST_CASE("a panel variant is matched by at most one record", "[harmonize]") {
    std::vector cohort{make_record("G", "A"), make_record("A", "G")};
    const auto alignments = align_to_panel(cohort, std::vector{make_record("A", "G")}, {});
    CHECK(alignments[0].status == AlignmentStatus::allele_conflict);
    CHECK(alignments[1].status == AlignmentStatus::same);
}

}  // namespace
}  // namespace imputiq::harmonize
