#include "accuracy/ld/target.hpp"

#include <algorithm>

#include "util/simd.hpp"

namespace imputiq::accuracy {
namespace {

constexpr std::size_t tag_count = TagBlock::capacity;
using TagSums = std::array<std::int32_t, tag_count>;
using Correlations = std::array<double, tag_count>;

/// Packed 4-bit or 8-bit counters that never overflow, so they are added as 64-bit words.
using PackedCounts = std::uint64_t __attribute__((vector_size(32)));
constexpr std::uint64_t low_nibbles = 0x0F0F0F0F0F0F0F0F;

/// Adds `weight` times each tag's sum of ALT counts over `samples`, or with `CountHomozygotes` its
/// number of ALT/ALT calls.
template <bool CountHomozygotes = false>
void add_lines(const TagBlock::SampleCacheLine* lines, std::span<const std::uint32_t> samples,
               int weight, TagSums& sums) {
    // A value is at most 2, so four bits hold 7 of them, and a byte 126.
    constexpr std::size_t values_per_nibble = 7;
    constexpr std::size_t values_per_byte = 126;
    while (!samples.empty()) {
        auto sample_batch = samples.first(std::min(values_per_byte, samples.size()));
        samples = samples.subspan(sample_batch.size());
        std::array<PackedCounts, 4> bytes{};
        const auto add_group = [&](std::size_t count) {
            PackedCounts left{};
            PackedCounts right{};
#pragma GCC unroll 7
            for (std::size_t index = 0; index < count; ++index) {
                const auto* line = reinterpret_cast<const char*>(lines + sample_batch[index]);
                const PackedCounts bit_mask =
                    PackedCounts{} + (CountHomozygotes ? 0x2222222222222222 : ~std::uint64_t{0});
                left +=
                    (load_unaligned<PackedCounts>(line) & bit_mask) >> (CountHomozygotes ? 1 : 0);
                right += (load_unaligned<PackedCounts>(line + sizeof(PackedCounts)) & bit_mask) >>
                         (CountHomozygotes ? 1 : 0);
            }
            bytes[0] += left & low_nibbles;
            bytes[1] += right & low_nibbles;
            bytes[2] += (left >> 4) & low_nibbles;
            bytes[3] += (right >> 4) & low_nibbles;
            sample_batch = sample_batch.subspan(count);
        };
        while (sample_batch.size() >= values_per_nibble) add_group(values_per_nibble);
        if (!sample_batch.empty()) add_group(sample_batch.size());
        const auto totals = std::bit_cast<std::array<std::uint8_t, tag_count>>(bytes);
        for (std::size_t tag = 0; tag < tag_count; ++tag) sums[tag] += weight * totals[tag];
    }
}

/// With calls missing, every sum is over the samples called at both variants.
void correlate_with_missing(const SparseGenotypes& target, const TagBlock& block,
                            const TagSums& products, Correlations& r2) {
    TagSums excluded_x{};
    TagSums excluded_xx{};
    TagSums excluded_y{};
    TagSums excluded_homozygotes{};
    TagSums both_missing{};
    add_lines(block.counts(), target.missing, 1, excluded_y);
    add_lines<true>(block.counts(), target.missing, 1, excluded_homozygotes);
    if (block.has_missing()) add_lines(block.missing(), target.missing, 1, both_missing);
    for (std::size_t genotype = 0; genotype < 2 && block.has_missing(); ++genotype) {
        TagSums excluded{};
        add_lines(block.missing(), target.samples[genotype], target.weight[genotype], excluded);
        for (std::size_t tag = 0; tag < tag_count; ++tag) {
            excluded_x[tag] += excluded[tag];
            excluded_xx[tag] += excluded[tag] * target.weight[genotype];
        }
    }
    const auto missing = static_cast<double>(target.missing.size());
    for (std::size_t tag = 0; tag < tag_count; ++tag) {
        const double called_count = block.called_count[tag] - missing + both_missing[tag];
        const GenotypeSums x{called_count, target.sums.sum - excluded_x[tag],
                             target.sums.squares - excluded_xx[tag]};
        const GenotypeSums y{called_count, block.sum[tag] - excluded_y[tag],
                             block.squares[tag] - excluded_y[tag] - 2 * excluded_homozygotes[tag]};
        const double covariance = called_count * products[tag] - x.sum * y.sum;
        // If either variant is monomorphic this is NaN, which fails every comparison.
        r2[tag] =
            covariance * covariance / (x.compute_scaled_variance() * y.compute_scaled_variance());
    }
}

/// Fills `r2`, which is negative or NaN where undefined. Returns whether any is at least `min_r2`.
bool correlate_block(const SparseGenotypes& target, const TagBlock& block, double min_r2,
                     Correlations& r2) {
    TagSums products{};
    for (std::size_t genotype = 0; genotype < 2; ++genotype) {
        add_lines(block.counts(), target.samples[genotype], target.weight[genotype], products);
    }
    if (block.has_missing() || !target.missing.empty()) {
        correlate_with_missing(target, block, products, r2);
    } else {
        const GenotypeSums x = target.sums;
        const double inverse_scaled_variance = 1 / x.compute_scaled_variance();
        for (std::size_t tag = 0; tag < tag_count; ++tag) {
            const double covariance = x.called_count * products[tag] - x.sum * block.sum[tag];
            r2[tag] = covariance * covariance * block.inverse_scaled_variance[tag] *
                      inverse_scaled_variance;
        }
    }
    std::int64_t has_candidate = 0;
    for (std::size_t tag = 0; tag < tag_count; ++tag) has_candidate |= r2[tag] >= min_r2 ? 1 : 0;
    return has_candidate != 0;
}

}  // namespace

void SparseGenotypes::assign(const Genotypes& calls) {
    const GenotypeSums counts = sum_genotypes(calls);
    const double homozygous_count = (counts.squares - counts.sum) / 2;
    const std::array<double, 3> sizes{counts.called_count - counts.sum + homozygous_count,
                                      counts.sum - 2 * homozygous_count, homozygous_count};
    const auto modal_genotype = static_cast<int>(std::ranges::max_element(sizes) - sizes.begin());
    const auto collect_samples = [&](std::vector<std::uint32_t>& indices, double size,
                                     auto get_bits) {
        indices.resize(static_cast<std::size_t>(size));
        std::uint32_t* next = indices.data();
        for (std::size_t word = 0; size > 0 && word < calls.word_count(); ++word) {
            for_each_bit(get_bits(word), word,
                         [&](std::size_t sample) { *next++ = static_cast<std::uint32_t>(sample); });
        }
    };
    sums = {counts.called_count};
    for (std::size_t slot = 0; slot < 2; ++slot) {
        const int genotype = (modal_genotype + 1 + static_cast<int>(slot)) % 3;
        const double size = sizes[static_cast<std::size_t>(genotype)];
        weight[slot] = genotype - modal_genotype;
        sums.sum += size * weight[slot];
        sums.squares += size * weight[slot] * weight[slot];
        collect_samples(samples[slot], size, [&](std::size_t word) {
            const Word first = calls.first()[word];
            const Word second = calls.second()[word];
            if (genotype > 0) return genotype == 1 ? first ^ second : first & second;
            return ~(first | second | calls.missing()[word]) & get_valid_bits(word, calls.size());
        });
    }
    collect_samples(missing, static_cast<double>(calls.size()) - counts.called_count,
                    [&](std::size_t word) { return calls.missing()[word]; });
}

void LdTarget::compact_genotypes() {
    const AlleleCount count = calls_.count_alleles();
    const auto size = static_cast<std::int64_t>(calls_.size());
    // An index takes 32 bits, and a call 5.
    if (32 * (count.minor() + size - count.total / 2) > 5 * size) return;
    sparse_genotypes_.assign(calls_);
    calls_ = {};
}

const SparseGenotypes& LdTarget::get_sparse_genotypes(SparseGenotypes& buffer) const {
    if (calls_.size() == 0) return sparse_genotypes_;
    buffer.assign(calls_);
    return buffer;
}

void search_block(const LdTarget& target, const SparseGenotypes& sparse_genotypes,
                  const TagBlock& block, std::int64_t window_bp, BestTag& best) {
    const auto tags = block.tags();
    const std::int64_t pos = target.site.pos;
    if (sparse_genotypes.sums.compute_scaled_variance() <= 0 ||
        tags.front().pos > pos + window_bp || tags.back().pos < pos - window_bp) {
        return;
    }
    // Equal correlations can differ by rounding error.
    constexpr double tie_tolerance = 1e-12;
    Correlations r2;
    if (!dispatch(
            [&] { return correlate_block(sparse_genotypes, block, best.r2 - tie_tolerance, r2); }))
        return;
    const auto get_distance_rank = [pos](std::int64_t tag_pos) {
        return std::pair(std::abs(tag_pos - pos), tag_pos);
    };
    for (std::size_t index = 0; index < tags.size(); ++index) {
        if (!(r2[index] >= best.r2 - tie_tolerance)) [[likely]]
            continue;
        const TagBlock::TagSite& tag = tags[index];
        if (block.inverse_scaled_variance[index] < 0 || std::abs(tag.pos - pos) > window_bp ||
            (tag.round_mask & target.round_mask) == 0) {
            continue;
        }
        if (r2[index] > best.r2 + tie_tolerance ||
            get_distance_rank(tag.pos) < get_distance_rank(best.pos))
            best = {r2[index], tag.pos};
    }
}

}  // namespace imputiq::accuracy
