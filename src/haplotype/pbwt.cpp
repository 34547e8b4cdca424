#include "haplotype/pbwt.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace imputiq::haplotype {

PbwtIndex::PbwtIndex(const HaplotypeMatrix& haplotypes, Block ignored)
    : haplotypes_(haplotypes),
      sorted_markers_(~ignored),
      orders_(column_count() * haplotypes.haplotype_count()),
      previous_ranks_(orders_.size()),
      next_ranks_(orders_.size() + 2 * column_count(), UINT32_MAX),
      bucket_starts_(column_count() * (key_count + 1)) {
    const std::size_t haplotype_count = haplotypes.haplotype_count();
    std::vector<std::uint32_t> identity(haplotype_count);
    std::iota(identity.begin(), identity.end(), 0U);
    const std::uint32_t* previous_order = identity.data();
    for (std::size_t column = 0; column < column_count(); ++column) {
        const auto row = haplotypes.row(column / block_columns);
        std::uint32_t* starts = &bucket_starts_[column * (key_count + 1)];
        for (const Block alleles : row) ++starts[get_key(alleles & sorted_markers_, column) + 1];
        std::partial_sum(starts, starts + key_count + 1, starts);

        std::array<std::uint32_t, key_count> bucket_ends;
        std::copy_n(starts, key_count, bucket_ends.begin());
        std::uint32_t* order = orders_.data() + column * haplotype_count;
        std::uint32_t* previous_ranks = previous_ranks_.data() + column * haplotype_count;
        std::uint32_t* next_ranks = next_ranks_.data() + column * (haplotype_count + 2) + 1;
        for (std::uint32_t rank = 0; rank < haplotype_count; ++rank) {
            const std::uint32_t haplotype = previous_order[rank];
            const std::uint32_t new_rank =
                bucket_ends[get_key(row[haplotype] & sorted_markers_, column)]++;
            order[new_rank] = haplotype;
            previous_ranks[new_rank] = rank;
            next_ranks[rank] = new_rank;
        }
        previous_order = order;
    }
}

}  // namespace imputiq::haplotype
