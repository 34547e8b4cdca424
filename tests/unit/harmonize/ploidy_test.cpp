#include "harmonize/ploidy.hpp"

#include <catch2/catch.hpp>

#include <string>
#include <vector>

#include "util/error.hpp"

namespace imputiq::harmonize {
namespace {

constexpr std::size_t sample_count = 8;
constexpr Word even_samples = 0b01010101;
enum class PloidyCoding { haploid, diploid };

/// Sites 1 to 500, `spacing_bp` apart. `homozygous` have one copy from site 21 to site 490; all
/// other calls are heterozygous.
ChromosomePloidy detect_ploidy(const std::string& chrom, PloidyCoding coding, Word homozygous,
                               const PloidyRules& rules = {}, std::int64_t spacing_bp = 100'000) {
    PloidyDetector detector(rules, chrom, sample_count, 0);
    for (std::int64_t site = 1; site <= 500; ++site) {
        Genotypes calls(sample_count);
        for (std::size_t sample = 0; sample < sample_count; ++sample) {
            const bool has_one_copy = (homozygous >> sample & 1) != 0 && site > 20 && site <= 490;
            calls.set_call(sample, {.first = true,
                                    .second = has_one_copy,
                                    .haploid = has_one_copy && coding == PloidyCoding::haploid});
        }
        detector.add_cohort(calls, site * spacing_bp);
    }
    return detector.resolve();
}

/// The even samples have `even_sex`, and the others the opposite one.
PloidyRules make_rules(Sex even_sex, const std::string& non_par) {
    PloidyRules rules;
    rules.non_par = Region::parse(non_par);
    for (std::size_t sample = 0; sample < sample_count; ++sample) {
        rules.samples.push_back("S" + std::to_string(sample));
        rules.sexes.push_back((sample % 2 == 0) == (even_sex == Sex::male) ? Sex::male
                                                                           : Sex::female);
    }
    return rules;
}

TEST_CASE("haploid calls give the samples and the span on any chromosome", "[harmonize]") {
    for (const char* chrom : {"chrX", "Z", "23", "scaffold7"}) {
        const Haploidy haploidy = detect_ploidy(chrom, PloidyCoding::haploid, even_samples).cohort;
        CHECK(haploidy.samples[0] == even_samples);
        CHECK(haploidy.span.first == 2'100'000);
        CHECK(haploidy.span.last == 49'000'000);
    }
}

TEST_CASE("homozygosity shows haploid samples on sex chromosomes only", "[harmonize]") {
    for (const char* chrom : {"chrX", "Z", "23"}) {
        const Haploidy haploidy = detect_ploidy(chrom, PloidyCoding::diploid, even_samples).cohort;
        CHECK(haploidy.samples[0] == even_samples);
        CHECK(haploidy.span.first == 2'000'001);
        CHECK(haploidy.span.last == 49'099'999);
    }
    CHECK(detect_ploidy("7", PloidyCoding::diploid, even_samples).cohort.samples[0] == 0);
}

TEST_CASE("a run that inbreeding explains leaves a sample diploid", "[harmonize]") {
    CHECK(detect_ploidy("X", PloidyCoding::diploid, 1).cohort.samples[0] == 1);
    CHECK(detect_ploidy("23", PloidyCoding::diploid, 1).cohort.samples[0] == 0);
    CHECK(detect_ploidy("X", PloidyCoding::diploid, 1, {}, 10'000).cohort.samples[0] == 0);
}

TEST_CASE("the heterogametic sex is haploid", "[harmonize]") {
    const auto find_samples = [](const std::string& chrom, Sex even_sex) {
        return detect_ploidy(chrom, PloidyCoding::diploid, even_samples,
                             make_rules(even_sex, chrom + ":21-490"), 1)
            .cohort.samples[0];
    };
    CHECK(find_samples("X", Sex::male) == even_samples);
    CHECK(find_samples("Z", Sex::female) == even_samples);
    CHECK(find_samples("scaffold7", Sex::male) == even_samples);
    CHECK(find_samples("scaffold7", Sex::female) == even_samples);
    CHECK_THROWS_AS(
        detect_ploidy("X", PloidyCoding::diploid, even_samples, make_rules(Sex::male, ""), 1),
        InputError);
}

TEST_CASE("heterozygosity overrides a wrong sex, and shows that 23 is an autosome", "[harmonize]") {
    const PloidyRules rules = make_rules(Sex::male, "X:2100000-49000000");
    const ChromosomePloidy ploidy =
        detect_ploidy("X", PloidyCoding::diploid, even_samples - 1, rules);
    CHECK(ploidy.cohort.samples[0] == even_samples - 1);
    CHECK(ploidy.warnings.at(0).contains("'S0'"));
    const ChromosomePloidy autosome = detect_ploidy("23", PloidyCoding::diploid, 0, rules);
    CHECK(autosome.cohort.span.empty());
    CHECK(autosome.warnings.empty());
}

}  // namespace
}  // namespace imputiq::harmonize
