#include <catch2/catch.hpp>

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "ancestry/models/copying/diplotype_chain.hpp"
#include "util/random.hpp"

namespace imputiq::ancestry::copying {
namespace {

/// One sample with random haplotypes, and random donors for each. It has several chunks of steps.
struct DiplotypeFixture {
    static constexpr std::uint32_t block_count = 64;
    static constexpr std::uint32_t copy_owner = 7;  ///< has a copy of a haplotype among the donors

    std::array<DonorSlots, 2> donors{DonorSlots(16, block_count), DonorSlots(40, block_count)};
    std::vector<PhasingStep> steps;
    DiplotypeChain chain;

    DiplotypeFixture() {
        RandomGenerator random(1, 0);
        for (DonorSlots& slots : donors) {
            for (std::uint32_t slot = 0; slot < slots.patterns.size() * lane_count; ++slot) {
                slots.patterns[slot / lane_count][slot % lane_count] =
                    static_cast<std::uint32_t>(random.engine()());
                slots.owners[slot / lane_count][slot % lane_count] =
                    static_cast<std::uint32_t>(slot % (slots.vector_count * lane_count));
            }
        }
        LaneVector<WindowPatterns> blocks(block_count);
        for (std::size_t block = 0; block < block_count; ++block) {
            blocks[block].first[0] = donors[0].patterns[block * donors[0].vector_count][copy_owner];
            blocks[block].second[0] =
                donors[1].patterns[block * donors[1].vector_count][copy_owner];
            blocks[block].called_mask[0] = UINT32_MAX;
        }
        std::vector<double> cm;
        for (std::size_t marker = 0; marker < 32 * block_count; ++marker)
            cm.push_back(0.01 * static_cast<double>(marker));
        steps = build_phasing_steps(blocks, 0, {0, 32 * block_count}, cm);
    }

    /// The fraction of heterozygotes whose ALT is inferred on the true haplotype.
    double measure_accuracy() {
        const auto phases = chain.infer_phase({&donors[0], &donors[1]}, steps);
        double correct_count = 0;
        double count = 0;
        for (std::size_t index = 0; index < steps.size(); ++index) {
            if (steps[index].heterozygous_mask == 0) continue;
            correct_count += (phases[index].alt_first > 0.5F) == steps[index].is_alt_first();
            ++count;
        }
        return correct_count / count;
    }
};

TEST_CASE_METHOD(DiplotypeFixture, "each haplotype follows its own donors") {
    chain.select_sample(100, {});
    CHECK(measure_accuracy() == 1);
    std::swap(donors[0], donors[1]);
    CHECK(measure_accuracy() == 0);
}

TEST_CASE_METHOD(DiplotypeFixture, "a sample copies neither from itself nor from its duplicate") {
    chain.select_sample(copy_owner, {});
    CHECK(measure_accuracy() == Approx(0.5).margin(0.1));
    const std::vector<PanelDuplicate> duplicates{{100, copy_owner}};
    chain.select_sample(100, duplicates);
    CHECK(measure_accuracy() == Approx(0.5).margin(0.1));
}

TEST_CASE_METHOD(DiplotypeFixture, "without donors, the frequencies give the phase posterior") {
    const DonorSlots first(0, block_count), second(0, block_count);
    for (PhasingStep& step : steps) step.frequencies = {0.6F, 0.2F};
    chain.select_sample(100, {});
    const auto phases = chain.infer_phase({&first, &second}, steps);
    for (std::size_t index = 0; index < steps.size(); ++index) {
        if (steps[index].heterozygous_mask != 0)
            CHECK(phases[index].alt_first == Approx(0.48 / (0.48 + 0.08)).margin(1e-4));
    }
}

}  // namespace
}  // namespace imputiq::ancestry::copying
