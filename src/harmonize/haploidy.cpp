#include "harmonize/haploidy.hpp"

#include <bit>

namespace imputiq::harmonize {

void Haploidy::apply(GenotypeRecord& record, Counts& counts, HeterozygotePolicy policy) const {
    Genotypes& calls = record.calls;
    const bool is_in_span = span.contains(record.site.pos);
    if (!is_in_span && !has_any_bit(calls.haploid())) return;
    const auto count_calls = [&](const char* key, Word sample_bits) {
        if (sample_bits != 0) counts[key] += std::popcount(sample_bits);
    };
    for (std::size_t word = 0; word < calls.word_count(); ++word) {
        const Word haploid = is_in_span ? samples[word] : 0;
        const Word unexpected_haploid = calls.haploid()[word] & ~haploid;
        const Word heterozygous =
            haploid & ~calls.haploid()[word] & (calls.first()[word] ^ calls.second()[word]);
        const Word erased = policy == HeterozygotePolicy::set_missing
                                ? heterozygous
                                : heterozygous & calls.unphased()[word];
        count_calls("haploid_made_homozygous", unexpected_haploid);
        count_calls("male_heterozygote_set_missing", erased);
        count_calls("heterozygote_made_haploid", heterozygous & ~erased);

        calls.second()[word] =
            (calls.second()[word] | (calls.first()[word] & unexpected_haploid)) & ~haploid;
        calls.first()[word] &= ~erased;
        calls.missing()[word] |= erased;
        calls.unphased()[word] &= ~haploid;
        calls.haploid()[word] = haploid;
    }
}

}  // namespace imputiq::harmonize
