#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "genome/genotypes.hpp"

namespace imputiq {

/// Extracts a fixed selection of samples from each record.
class Selection {
public:
    /// `destination` is each sample's index in the output, or negative to exclude it.
    explicit Selection(std::vector<std::int32_t> destination);

    [[nodiscard]] Genotypes apply(const Genotypes& calls) const;
    [[nodiscard]] std::int32_t destination(std::size_t sample) const {
        return destination_[sample];
    }

private:
    /// Compacts the retained bits of one word, by right shifts of 1, 2, 4, 8, 16 and 32 bits.
    struct BitPacker {
        Word retained_mask = 0;
        std::array<Word, 6> move_masks{};
        std::size_t start = 0;  ///< The output index of its first retained bit.

        [[nodiscard]] Word pack(Word word) const;
    };

    void build_packers();
    void pack(ConstBits source, Bits target) const;
    void scatter(ConstBits source, Bits target) const;

    std::vector<std::int32_t> destination_;
    std::size_t size_ = 0;
    std::vector<BitPacker> packers_;  ///< Empty unless the selection preserves the sample order.
};

}  // namespace imputiq
