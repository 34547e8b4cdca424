#include <catch2/catch.hpp>

#include "genome/alleles.hpp"
#include "genome/genetic_map.hpp"
#include "genome/genotypes.hpp"

namespace imputiq {
namespace {

Site make_site(const std::string& ref, const std::string& alt) { return {"1", 10, ".", ref, alt}; }

TEST_CASE("alleles are trimmed from the right, then from the left") {
    Site site = make_site("gcaT", "GCGT");
    REQUIRE(normalise_alleles(site));
    CHECK(site == Site{"1", 12, ".", "A", "G"});
    site = make_site("CAAA", "CAA");
    REQUIRE(normalise_alleles(site));
    CHECK(site == make_site("CA", "C"));
    site = make_site("I", "D");
    CHECK_FALSE(normalise_alleles(site));
}

TEST_CASE("MAF classes are closed on the right") {
    CHECK(AlleleCount{2, 200}.maf_class() == MafClass::rare);
    CHECK(AlleleCount{197, 200}.maf_class() == MafClass::low);
    CHECK(AlleleCount{10, 200}.maf_class() == MafClass::low);
    CHECK(AlleleCount{11, 200}.maf_class() == MafClass::common);
    CHECK(AlleleCount{200, 200}.maf_class() == MafClass::none);
    for (int percent = 1; percent <= 100; ++percent)
        CHECK(find_percent_bin(percent / 100.0) == percent - 1);
}

TEST_CASE("swapping alleles preserves missing calls and ploidy") {
    Genotypes calls(4);
    calls.set_call(0, {.first = true});
    calls.set_call(1, {.missing = true});
    calls.set_call(2, {.haploid = true});
    calls.swap_alleles();
    CHECK(calls.call(0) == Call{.second = true});
    CHECK(calls.call(1) == Call{.missing = true});
    CHECK(calls.call(2) == Call{.first = true, .haploid = true});
    CHECK(calls.count_alleles().alt == 4);
    CHECK(calls.count_alleles().total == 5);
}

TEST_CASE("a map interpolates, and extrapolates at its mean rate") {
    const ChromosomeMap map({{1000, 1.0}, {2000, 1.0}, {3000, 2.0}});
    CHECK(map.interpolate_cm(1500) == Approx(1));
    CHECK(map.interpolate_cm(2500) == Approx(1.5));
    CHECK(map.interpolate_cm(4000) == Approx(2.5));
    CHECK(map.compute_overhang_bp(900, 3050) == 150);
    CHECK(ChromosomeMap().interpolate_cm(2'000'000) == Approx(2));
}

}  // namespace
}  // namespace imputiq
