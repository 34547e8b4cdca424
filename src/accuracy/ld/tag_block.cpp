#include "accuracy/ld/tag_block.hpp"

#include "util/parallel.hpp"
#include "util/simd.hpp"

namespace imputiq::accuracy {

GenotypeSums sum_genotypes(const Genotypes& calls) {
    return dispatch([&] {
        std::int64_t homozygous_count = 0;
        for (std::size_t word = 0; word < calls.word_count(); ++word) {
            homozygous_count += std::popcount(calls.first()[word] & calls.second()[word]);
        }
        const std::int64_t sum = count_bits(calls.first()) + count_bits(calls.second());
        const auto called_count =
            static_cast<std::int64_t>(calls.size()) - count_bits(calls.missing());
        return GenotypeSums{static_cast<double>(called_count), static_cast<double>(sum),
                            static_cast<double>(sum + 2 * homozygous_count)};
    });
}

void TagBlock::add(std::span<const TagSite> tags, std::span<const Genotypes> calls) {
    const std::size_t start = tags_.size();
    for (std::size_t index = 0; index < tags.size(); ++index) {
        const GenotypeSums sums = sum_genotypes(calls[index]);
        called_count[start + index] = sums.called_count;
        sum[start + index] = sums.sum;
        squares[start + index] = sums.squares;
        inverse_scaled_variance[start + index] =
            sums.compute_scaled_variance() > 0 ? 1 / sums.compute_scaled_variance() : -1;
        if (has_any_bit(calls[index].missing())) missing_.resize(counts_.size());
    }
    tags_.insert(tags_.end(), tags.begin(), tags.end());

    constexpr std::size_t words_per_task = 8;
    parallel_for_ranges(
        count_words(counts_.size()), words_per_task, [&](std::size_t begin, std::size_t end) {
            for (std::size_t index = 0; index < calls.size(); ++index) {
                const std::size_t byte = (start + index) % (capacity / 2);
                const std::uint8_t increment = start + index < capacity / 2 ? 0x01 : 0x10;
                const auto add_plane = [&](ConstBits plane, std::vector<SampleCacheLine>& lines) {
                    for (std::size_t word = begin; word < end; ++word) {
                        for_each_bit(plane[word], word, [&](std::size_t sample) {
                            lines[sample].bytes[byte] += increment;
                        });
                    }
                };
                add_plane(calls[index].first(), counts_);
                add_plane(calls[index].second(), counts_);
                add_plane(calls[index].missing(), missing_);
            }
        });
}

}  // namespace imputiq::accuracy
