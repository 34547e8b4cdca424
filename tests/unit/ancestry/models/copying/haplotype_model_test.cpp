#include <catch2/catch.hpp>

#include "ancestry/models/copying/haplotype_model.hpp"
#include "fixture.hpp"
#include "util/error.hpp"
#include "util/random.hpp"

namespace imputiq::ancestry::copying::testing {
namespace {

constexpr std::size_t mosaic_markers = 4000;
constexpr double mosaic_spacing_cm = 0.02;

/// Two populations whose haplotypes are mosaics of twelve ancestors each, and 70 samples admixed
/// 7:3 from them ten generations ago.
struct MosaicSimulation {
    explicit MosaicSimulation(std::array<std::size_t, 2> panel_sizes = {25, 25}) {
        for (std::size_t marker = 0; marker < mosaic_markers; ++marker) {
            const double shared = random.sample_uniform();
            for (auto& population : ancestors) {
                const double frequency = (shared + random.sample_uniform()) / 2;
                for (AlleleSequence& haplotype : population)
                    haplotype.push_back(random.sample_uniform() < frequency);
            }
        }
        for (std::uint8_t k = 0; k < 2; ++k) {
            sample_ancestry.insert(sample_ancestry.end(), panel_sizes[k], k);
            for (std::size_t h = 0; h < 2 * panel_sizes[k]; ++h)
                panel.push_back(copy_ancestors(AlleleSequence(mosaic_markers, k)));
        }
        for (std::size_t h = 0; h < 140; ++h) {
            AlleleSequence& ancestry = truth.emplace_back();
            for (std::size_t marker = 0; marker < mosaic_markers; ++marker) {
                const bool is_resampled =
                    marker == 0 || random.sample_uniform() < 0.09 * mosaic_spacing_cm;
                ancestry.push_back(is_resampled ? random.sample_uniform() < 0.3 : ancestry.back());
            }
            admixed.push_back(copy_ancestors(ancestry));
        }
    }

    AlleleSequence copy_ancestors(const AlleleSequence& ancestry) {
        AlleleSequence alleles;
        std::size_t ancestor = 0;
        for (std::size_t marker = 0; marker < mosaic_markers; ++marker) {
            if (marker == 0 || random.sample_index(20) == 0) ancestor = random.sample_index(12);
            alleles.push_back(ancestors[ancestry[marker]][ancestor][marker]);
        }
        return alleles;
    }

    void add_phase_errors(double per_marker) {
        for (std::size_t h = 0; h < admixed.size(); h += 2) {
            bool swapped = false;
            for (std::size_t marker = 0; marker < mosaic_markers; ++marker) {
                if (random.sample_uniform() < per_marker) swapped = !swapped;
                if (!swapped) continue;
                std::swap(admixed[h][marker], admixed[h + 1][marker]);
                std::swap(truth[h][marker], truth[h + 1][marker]);
            }
        }
    }

    [[nodiscard]] CopyingFixture make_fixture() const {
        return {panel, sample_ancestry, admixed, mosaic_spacing_cm};
    }

    RandomGenerator random{5};
    std::array<std::array<AlleleSequence, 12>, 2> ancestors;
    std::vector<AlleleSequence> panel, admixed, truth;
    std::vector<std::uint8_t> sample_ancestry;
};

struct MosaicCalls {
    explicit MosaicCalls(const ModelInput& input) {
        const auto model = make_haplotype_model(input);
        model->fit(admixture);
        for (std::size_t index = 0; index < input.cohort->batch_count(); ++index) {
            const BatchAncestry result =
                model->infer_ancestry(input.cohort->load(index), admixture, false);
            for (const Tracts& haplotype_tracts : result.haplotypes) {
                tract_count += haplotype_tracts.size();
                AlleleSequence& called = ancestry.emplace_back();
                for (const Tract& tract : haplotype_tracts)
                    called.resize(tract.end, tract.ancestry);
                REQUIRE(called.size() == input.marker_count());
            }
        }
    }

    /// The fraction of sample markers whose unordered ancestry pair is correct.
    [[nodiscard]] double compute_diploid_accuracy(const std::vector<AlleleSequence>& truth) const {
        double correct_count = 0;
        for (std::size_t h = 0; h < ancestry.size(); h += 2)
            for (std::size_t m = 0; m < mosaic_markers; ++m)
                correct_count +=
                    ancestry[h][m] + ancestry[h + 1][m] == truth[h][m] + truth[h + 1][m];
        return 2 * correct_count / static_cast<double>(ancestry.size() * mosaic_markers);
    }

    [[nodiscard]] double compute_haploid_accuracy(const std::vector<AlleleSequence>& truth,
                                                  std::size_t step = 1) const {
        double correct_count = 0;
        for (std::size_t h = 0; h < ancestry.size(); h += step)
            for (std::size_t m = 0; m < mosaic_markers; ++m)
                correct_count += ancestry[h][m] == truth[h][m];
        return correct_count / static_cast<double>(ancestry.size() * mosaic_markers) *
               static_cast<double>(step);
    }

    Admixture admixture{.generations = 4, .fractions = {0.5, 0.5}};
    std::vector<AlleleSequence> ancestry;
    std::size_t tract_count = 0;
};

TEST_CASE("ancestry, generations and fractions are recovered from phased mosaics", "[haplotype]") {
    const MosaicSimulation mosaics;
    const MosaicCalls calls(mosaics.make_fixture().input);
    CHECK(calls.compute_haploid_accuracy(mosaics.truth) > 0.995);
    CHECK(calls.admixture.generations == Approx(10).epsilon(0.2));
    CHECK(calls.admixture.fractions[0] == Approx(0.7).margin(0.05));
}

TEST_CASE("switch errors do not inflate the generations, and calls follow the input phase",
          "[haplotype]") {
    MosaicSimulation mosaics;
    mosaics.add_phase_errors(0.005);
    const MosaicCalls calls(mosaics.make_fixture().input);
    CHECK(calls.compute_diploid_accuracy(mosaics.truth) > 0.99);
    CHECK(calls.compute_haploid_accuracy(mosaics.truth) > 0.99);
    CHECK(calls.admixture.generations == Approx(10).epsilon(0.2));
}

TEST_CASE("unphased genotypes with missing calls give unfragmented tracts", "[haplotype]") {
    MosaicSimulation mosaics;
    CopyingFixture fixture = mosaics.make_fixture();
    const std::size_t phased_tracts = MosaicCalls(fixture.input).tract_count;
    for (int i = 0; i < 10'000; ++i) {
        const std::size_t sample = mosaics.random.sample_index(70);
        fixture.cohort.mask_genotype(sample, mosaics.random.sample_index(mosaic_markers));
    }
    fixture.cohort.erase_phase();
    const MosaicCalls calls(fixture.input);
    CHECK(calls.compute_diploid_accuracy(mosaics.truth) > 0.99);
    CHECK(static_cast<double>(calls.tract_count) == Approx(phased_tracts).epsilon(0.15));
}

TEST_CASE("the absent haplotype of a haploid sample is neither donor nor evidence", "[haplotype]") {
    const MosaicSimulation mosaics;
    CopyingFixture fixture = mosaics.make_fixture();
    for (std::size_t sample = 0; sample < 70; ++sample) fixture.cohort.make_haploid(sample);
    for (std::size_t sample = 0; sample < 50; sample += 2) fixture.reference.make_haploid(sample);
    const MosaicCalls calls(fixture.input);
    CHECK(calls.compute_haploid_accuracy(mosaics.truth, 2) > 0.995);
    CHECK(calls.admixture.generations == Approx(10).epsilon(0.2));
}

TEST_CASE("unequal panel sizes do not bias the calls", "[haplotype]") {
    const MosaicSimulation mosaics({60, 5});
    const MosaicCalls calls(mosaics.make_fixture().input);
    CHECK(calls.compute_diploid_accuracy(mosaics.truth) > 0.99);
    CHECK(calls.admixture.fractions[0] == Approx(0.7).margin(0.05));
}

TEST_CASE("an ancestry without a panel is learned from the cohort", "[haplotype]") {
    const MosaicSimulation mosaics({25, 0});
    CopyingFixture fixture = mosaics.make_fixture();
    if (GENERATE(false, true)) fixture.cohort.erase_phase();
    REQUIRE(supports_haplotype_model(fixture.input));
    CHECK(MosaicCalls(fixture.input).compute_diploid_accuracy(mosaics.truth) > 0.98);
}

TEST_CASE("an unphased reference is phased first", "[haplotype]") {
    const MosaicSimulation mosaics;
    CopyingFixture fixture = mosaics.make_fixture();
    fixture.reference.erase_phase();
    CHECK(MosaicCalls(fixture.input).compute_diploid_accuracy(mosaics.truth) > 0.99);
}

TEST_CASE("the haplotype model needs a reference", "[haplotype]") {
    CopyingFixture fixture({{0}, {1}, {0}, {1}}, {0, 1}, {{0}, {1}}, 1);
    CHECK(supports_haplotype_model(fixture.input));
    CHECK(MosaicCalls(fixture.input).tract_count == 2);
    fixture.input.reference = nullptr;
    CHECK_FALSE(supports_haplotype_model(fixture.input));
    CHECK_THROWS_AS(make_haplotype_model(fixture.input), InputError);
}

}  // namespace
}  // namespace imputiq::ancestry::copying::testing
