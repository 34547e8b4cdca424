#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "haplotype/haplotype_matrix.hpp"

namespace imputiq::haplotype {

/// The positional Burrows-Wheeler transform (Durbin 2014), advanced by one counting sort for each
/// column of eight markers. Haplotypes that are adjacent in a column's order share the longest
/// matches that end at that column.
class PbwtIndex {
public:
    static constexpr std::size_t column_markers = 8;
    static constexpr std::size_t block_columns = block_markers / column_markers;

    /// `haplotypes` must outlive the index. The `ignored` markers of each block are not sorted on.
    explicit PbwtIndex(const HaplotypeMatrix& haplotypes, Block ignored = 0);

    [[nodiscard]] const HaplotypeMatrix& haplotypes() const { return haplotypes_; }
    [[nodiscard]] std::size_t column_count() const {
        return haplotypes_.block_count() * block_columns;
    }

    /// The haplotypes, sorted by their alleles from the last marker of `column` backwards.
    [[nodiscard]] std::span<const std::uint32_t> get_order(std::size_t column) const {
        return {&orders_[column * haplotypes_.haplotype_count()], haplotypes_.haplotype_count()};
    }

    /// Where a query belongs in the order of `column`, given its `rank` in the previous column (any
    /// rank, before the first) and its `alleles` in the block that contains `column`.
    [[nodiscard]] std::uint32_t advance_rank(std::size_t column, std::uint32_t rank,
                                             Block alleles) const {
        const std::size_t haplotype_count = haplotypes_.haplotype_count();
        const std::uint32_t* bucket = get_bucket(column, alleles);
        // A query usually has the alleles of a neighbor, and then stays beside it.
        const std::uint32_t* neighbors = &next_ranks_[column * (haplotype_count + 2) + rank];
        const std::uint32_t size = bucket[1] - bucket[0];
        const std::uint32_t below = neighbors[0] - bucket[0];
        const std::uint32_t above = neighbors[1] - bucket[0];
        if (std::min(below, above) < size) return bucket[0] + (above < size ? above : below + 1);

        const std::uint32_t* previous = &previous_ranks_[column * haplotype_count];
        std::uint32_t first = bucket[0];
        for (std::uint32_t count = size; count > 1; count -= count / 2)
            first += previous[first + count / 2] < rank ? count / 2 : 0;
        return first + (size > 0 && previous[first] < rank ? 1 : 0);
    }

    /// The ranks at which the haplotypes that have `alleles` in `column` start and end.
    [[nodiscard]] const std::uint32_t* get_bucket(std::size_t column, Block alleles) const {
        return &bucket_starts_[column * (key_count + 1) +
                               get_key(alleles & sorted_markers_, column)];
    }

    static constexpr std::size_t get_shift(std::size_t column) {
        return column % block_columns * column_markers;
    }
    static constexpr Block get_key(Block alleles, std::size_t column) {
        return (alleles >> get_shift(column)) & (key_count - 1);
    }

private:
    static constexpr std::size_t key_count = std::size_t{1} << column_markers;

    const HaplotypeMatrix& haplotypes_;
    Block sorted_markers_;
    std::vector<std::uint32_t> orders_;
    std::vector<std::uint32_t> previous_ranks_;  ///< Ascending within each key's bucket.
    /// The inverse of `previous_ranks_`, with an invalid rank at both ends of each column.
    std::vector<std::uint32_t> next_ranks_;
    std::vector<std::uint32_t> bucket_starts_;  ///< key_count + 1 for each column.
};

/// Calls `visit(haplotype, distance)` outwards on both sides of `rank`, for as long as
/// `is_in_range(distance)` holds.
void for_each_neighbor(std::span<const std::uint32_t> order, std::uint32_t rank,
                       HaplotypeRange excluded, auto&& is_in_range, auto&& visit) {
    std::size_t below = rank;
    std::size_t above = rank;
    for (std::size_t distance = 0; is_in_range(distance); ++distance) {
        while (below > 0 && excluded.contains(order[below - 1])) --below;
        if (below > 0) visit(order[--below], distance);
        while (above < order.size() && excluded.contains(order[above])) ++above;
        if (above < order.size()) visit(order[above++], distance);
    }
}

}  // namespace imputiq::haplotype
