#include "haplotype/pbwt.hpp"

#include <algorithm>
#include <catch2/catch.hpp>
#include <vector>

#include "haplotype/mosaic_states.hpp"
#include "random_haplotypes.hpp"

namespace imputiq::haplotype {
namespace {

/// How many consecutive markers before `end` match the query.
std::size_t count_matching_markers(const HaplotypeMatrix& matrix, std::size_t haplotype,
                                   const HaplotypeMatrix& query, std::size_t end) {
    std::size_t length = 0;
    for (; length < end; ++length) {
        const std::size_t marker = end - 1 - length;
        const std::size_t block = marker / block_markers;
        if (((matrix.row(block)[haplotype] ^ query.row(block)[0]) & get_marker_bit(marker)) != 0)
            break;
    }
    return length;
}

TEST_CASE("PBWT neighbors include the longest matches of a naive search") {
    constexpr std::size_t depth = 3;
    constexpr HaplotypeRange excluded{10, 40};
    RandomGenerator random(GENERATE(1, 2, 3));
    const HaplotypeMatrix matrix = make_random_matrix(300, 3, random);
    const HaplotypeMatrix query = make_random_matrix(1, 3, random);
    const PbwtIndex index(matrix);
    std::uint32_t rank = 0;
    for (std::size_t column = 0; column < index.column_count(); ++column) {
        const std::size_t end = (column + 1) * PbwtIndex::column_markers;
        rank = index.advance_rank(column, rank, query.row(column / PbwtIndex::block_columns)[0]);
        std::vector<std::size_t> actual;
        for_each_neighbor(
            index.get_order(column), rank, excluded,
            [](std::size_t distance) { return distance < depth; },
            [&](std::uint32_t haplotype, std::size_t) {
                CHECK_FALSE(excluded.contains(haplotype));
                actual.push_back(count_matching_markers(matrix, haplotype, query, end));
            });
        std::vector<std::size_t> expected;
        for (std::uint32_t haplotype = 0; haplotype < matrix.haplotype_count(); ++haplotype) {
            if (!excluded.contains(haplotype))
                expected.push_back(count_matching_markers(matrix, haplotype, query, end));
        }
        for (auto* lengths : {&actual, &expected}) {
            std::ranges::sort(*lengths, std::greater{});
            lengths->resize(depth);
        }
        CHECK(actual == expected);
    }
}

TEST_CASE("mosaic states follow a query's template in every block, unless it is excluded") {
    constexpr std::uint32_t source = 777;
    RandomGenerator random(4);
    const HaplotypeMatrix matrix = make_random_matrix(1000, 40, random);
    const PbwtIndex index(matrix);
    Diplotype query(matrix.block_count());
    for (std::size_t block = 0; block < query.size(); ++block)
        query[block].alleles.fill(matrix.row(block)[source]);
    const bool is_excluded = GENERATE(false, true);
    MosaicStates states;
    states.select(index, {&query, 1}, {source, is_excluded ? 1U : 0U}, 64);
    for (std::size_t block = 0; block < query.size(); ++block) {
        CHECK(std::ranges::contains(states.get_haplotypes(block), source) != is_excluded);
    }
}

}  // namespace
}  // namespace imputiq::haplotype
