#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "util/bits.hpp"

namespace imputiq::haplotype {

/// The alleles of one haplotype at 32 consecutive markers, the first marker in bit 0.
using Block = std::uint32_t;
inline constexpr std::size_t block_markers = 32;

/// At least one, so that a window with no marker needs no special case.
constexpr std::size_t count_blocks(std::size_t marker_count) {
    return std::max<std::size_t>(1, (marker_count + block_markers - 1) / block_markers);
}

constexpr Block get_marker_bit(std::size_t marker) { return Block{1} << (marker % block_markers); }

/// Alleles by block and haplotype. Bits past the last marker are zero.
class HaplotypeMatrix {
public:
    HaplotypeMatrix() = default;
    HaplotypeMatrix(std::size_t haplotype_count, std::size_t block_count)
        : haplotype_count_(haplotype_count),
          block_count_(block_count),
          blocks_(haplotype_count * block_count) {}

    [[nodiscard]] std::size_t haplotype_count() const { return haplotype_count_; }
    [[nodiscard]] std::size_t block_count() const { return block_count_; }

    [[nodiscard]] std::span<const Block> row(std::size_t block) const {
        return {blocks_.data() + block * haplotype_count_, haplotype_count_};
    }
    std::span<Block> row(std::size_t block) {
        return {blocks_.data() + block * haplotype_count_, haplotype_count_};
    }

private:
    std::size_t haplotype_count_ = 0;
    std::size_t block_count_ = 0;
    std::vector<Block> blocks_;
};

/// One block of a sample. A haploid sample has the same alleles on both haplotypes.
struct DiplotypeBlock {
    std::array<Block, 2> alleles{};
    Block missing = 0;  ///< The markers with no call, where the alleles are estimates.

    [[nodiscard]] Block heterozygous() const { return (alleles[0] ^ alleles[1]) & ~missing; }
    void set_allele(std::size_t haplotype, Block marker, bool is_alt) {
        alleles[haplotype] = is_alt ? alleles[haplotype] | marker : alleles[haplotype] & ~marker;
    }
    void swap_haplotypes(Block markers) {
        const Block difference = (alleles[0] ^ alleles[1]) & markers;
        alleles[0] ^= difference;
        alleles[1] ^= difference;
    }
};

/// The two haplotypes of a sample, one element for each block.
using Diplotype = std::vector<DiplotypeBlock>;

/// The indices in a matrix of a sample's own haplotypes, which it must not copy from.
struct HaplotypeRange {
    std::uint32_t first = 0;
    std::uint32_t count = 0;

    [[nodiscard]] bool contains(std::uint32_t haplotype) const { return haplotype - first < count; }
};

}  // namespace imputiq::haplotype
