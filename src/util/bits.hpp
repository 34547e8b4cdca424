#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace imputiq {

/// Bit vectors with one bit for each sample, least significant bit first. Padding bits are zero.
using Word = std::uint64_t;
using Bits = std::span<Word>;
using ConstBits = std::span<const Word>;

inline constexpr std::size_t word_bits = 64;

constexpr std::size_t count_words(std::size_t bit_count) {
    return (bit_count + word_bits - 1) / word_bits;
}

/// The mask of the bits of word `index` that are within a vector of `size` bits.
constexpr Word get_valid_bits(std::size_t index, std::size_t size) {
    const std::size_t remaining_count = size - index * word_bits;
    return remaining_count >= word_bits ? ~Word{0} : (Word{1} << remaining_count) - 1;
}

inline bool test_bit(ConstBits bits, std::size_t index) {
    return ((bits[index / word_bits] >> (index % word_bits)) & 1) != 0;
}

inline void set_bit(Bits bits, std::size_t index, bool value = true) {
    Word& word = bits[index / word_bits];
    const std::size_t shift = index % word_bits;
    word = (word & ~(Word{1} << shift)) | (static_cast<Word>(value) << shift);
}

inline bool has_any_bit(ConstBits bits) {
    Word combined = 0;
    for (const Word word : bits) combined |= word;
    return combined != 0;
}

/// Call it inside `dispatch` where speed matters: baseline x86-64 has no popcount instruction.
inline std::int64_t count_bits(ConstBits bits) {
    std::int64_t count = 0;
    for (const Word word : bits) count += std::popcount(word);
    return count;
}

/// Calls `visit(index)` for each set bit of word number `word_index`.
void for_each_bit(Word word, std::size_t word_index, auto&& visit) {
    for (; word != 0; word &= word - 1) {
        visit(word_index * word_bits + static_cast<std::size_t>(std::countr_zero(word)));
    }
}

void for_each_bit(ConstBits bits, auto&& visit) {
    for (std::size_t index = 0; index < bits.size(); ++index) {
        for_each_bit(bits[index], index, visit);
    }
}

}  // namespace imputiq
