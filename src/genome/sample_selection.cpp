#include "genome/sample_selection.hpp"

#include <utility>

namespace imputiq {

Selection::Selection(std::vector<std::int32_t> destination) : destination_(std::move(destination)) {
    bool is_ordered = true;
    for (const std::int32_t index : destination_) {
        if (index >= 0) is_ordered &= std::cmp_equal(index, size_++);
    }
    if (is_ordered) build_packers();
}

void Selection::build_packers() {
    packers_.resize(count_words(destination_.size()));
    for (std::size_t sample = 0; sample < destination_.size(); ++sample) {
        if (destination_[sample] < 0) continue;
        const auto index = static_cast<std::size_t>(destination_[sample]);
        BitPacker& packer = packers_[sample / word_bits];
        if (packer.retained_mask == 0) packer.start = index;
        std::size_t bit = sample % word_bits;
        packer.retained_mask |= Word{1} << bit;
        // Shifts are applied from the least significant bit of `distance` up, so bits never
        // collide.
        const std::size_t distance = bit - (index - packer.start);
        for (std::size_t step = 0; step < packer.move_masks.size(); ++step) {
            if (((distance >> step) & 1) == 0) continue;
            packer.move_masks[step] |= Word{1} << bit;
            bit -= std::size_t{1} << step;
        }
    }
}

Word Selection::BitPacker::pack(Word word) const {
    word &= retained_mask;
#pragma GCC unroll 6
    for (std::size_t step = 0; step < move_masks.size(); ++step) {
        word = (word & ~move_masks[step]) | ((word & move_masks[step]) >> (1U << step));
    }
    return word;
}

void Selection::pack(ConstBits source, Bits target) const {
    for (std::size_t word = 0; word < source.size(); ++word) {
        const BitPacker& packer = packers_[word];
        if ((source[word] & packer.retained_mask) == 0) continue;
        const Word packed = packer.pack(source[word]);
        const std::size_t first = packer.start / word_bits;
        const std::size_t shift = packer.start % word_bits;
        target[first] |= packed << shift;
        if (shift > 0 && first + 1 < target.size())
            target[first + 1] |= packed >> (word_bits - shift);
    }
}

void Selection::scatter(ConstBits source, Bits target) const {
    for_each_bit(source, [&](std::size_t sample) {
        if (destination_[sample] >= 0)
            set_bit(target, static_cast<std::size_t>(destination_[sample]));
    });
}

Genotypes Selection::apply(const Genotypes& calls) const {
    Genotypes selected(size_);
    for (std::size_t plane = 0; plane < Genotypes::plane_count; ++plane) {
        if (packers_.empty()) {
            scatter(calls.plane(plane), selected.plane(plane));
        } else {
            pack(calls.plane(plane), selected.plane(plane));
        }
    }
    return selected;
}

}  // namespace imputiq
