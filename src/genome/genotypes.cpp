#include "genome/genotypes.hpp"

#include "util/simd.hpp"

namespace imputiq {

void Genotypes::set_call(std::size_t sample, Call call) {
    if (call.missing) call = {.missing = true};
    set_bit(first(), sample, call.first);
    set_bit(second(), sample, call.second && !call.haploid);
    set_bit(missing(), sample, call.missing);
    set_bit(haploid(), sample, call.haploid);
    set_bit(unphased(), sample, call.unphased && !call.haploid && call.first != call.second);
}

AlleleCount Genotypes::count_alleles() const {
    return dispatch([this] {
        const std::int64_t called_count =
            static_cast<std::int64_t>(sample_count_) - count_bits(missing());
        return AlleleCount{count_bits(first()) + count_bits(second()),
                           2 * called_count - count_bits(haploid())};
    });
}

void Genotypes::swap_alleles() {
    for (std::size_t word = 0; word < word_count_; ++word) {
        // An unphased 0/1 stays 0/1.
        const Word changed =
            get_valid_bits(word, sample_count_) & ~missing()[word] & ~unphased()[word];
        first()[word] ^= changed;
        second()[word] ^= changed & ~haploid()[word];
    }
}

void Genotypes::erase_phase() {
    for (std::size_t word = 0; word < word_count_; ++word) {
        const Word heterozygous = (first()[word] ^ second()[word]) & ~haploid()[word];
        first()[word] &= ~heterozygous;
        second()[word] |= heterozygous;
        unphased()[word] = heterozygous;
    }
}

}  // namespace imputiq
