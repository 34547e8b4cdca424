#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "accuracy/ld/tag_block.hpp"

namespace imputiq::accuracy {

/// A variant's genotypes, stored as the samples that differ from the modal genotype.
struct SparseGenotypes {
    /// For each non-modal genotype: its samples, and its ALT count minus the modal one.
    std::array<std::vector<std::uint32_t>, 2> samples;
    std::array<int, 2> weight{};
    std::vector<std::uint32_t> missing;
    GenotypeSums sums;  ///< Of the weights: shifting the counts does not change r2.

    void assign(const Genotypes& calls);
};

/// An untyped variant, buffered until every tag in its window has been read.
class LdTarget {
public:
    LdTarget(GenotypeRecord record, std::uint64_t round_bit)
        : site(std::move(record.site)), round_mask(round_bit), calls_(std::move(record.calls)) {}

    /// Converts the bit planes to SparseGenotypes if that takes less memory.
    void compact_genotypes();

    /// `buffer` holds the result if the genotypes are stored as bit planes.
    [[nodiscard]] const SparseGenotypes& get_sparse_genotypes(SparseGenotypes& buffer) const;

    Site site;
    std::uint64_t round_mask;  ///< The bit of the --typed file whose tags it may use.

private:
    Genotypes calls_;
    SparseGenotypes sparse_genotypes_;
};

/// The tag with the largest r2. Ties go to the nearest tag, then to the lowest position.
struct BestTag {
    double r2 = -1;
    std::int64_t pos = 0;
};

/// Updates `best` with the block's tags that are within `window_bp` of the target.
void search_block(const LdTarget& target, const SparseGenotypes& sparse_genotypes,
                  const TagBlock& block, std::int64_t window_bp, BestTag& best);

}  // namespace imputiq::accuracy
