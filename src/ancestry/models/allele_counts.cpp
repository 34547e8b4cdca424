#include "ancestry/models/allele_counts.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "util/parallel.hpp"
#include "util/simd.hpp"

namespace imputiq::ancestry {
namespace {

constexpr int split_iterations = 12;

std::size_t count_distinct_pairs(std::size_t ancestry_count) {
    return ancestry_count * (ancestry_count - 1) / 2;
}

std::uint32_t count_set_bits(std::uint64_t bits) {
    return static_cast<std::uint32_t>(std::popcount(bits));
}

}  // namespace

AlleleCounter::AlleleCounter(std::size_t marker_count, std::size_t ancestry_count)
    : marker_count_(marker_count),
      ancestry_count_(ancestry_count),
      unambiguous_(marker_count * ancestry_count),
      ambiguous_(marker_count * count_distinct_pairs(ancestry_count)) {}

void AlleleCounter::add(const LabeledBatch& samples) {
    AncestryMasks masks(samples);
    const std::uint64_t diploid = ~samples.batch.haploid;
    dispatch([&] {
        std::size_t pair = 0;
        for (std::size_t marker = 0; marker < marker_count_; ++marker) {
            masks.advance_to(marker);
            const BatchCalls& calls = samples.batch.calls[marker];
            auto* counts = &unambiguous_[marker * ancestry_count_];
            for (std::size_t a = 0; a < ancestry_count_; ++a) {
                const std::uint64_t same_ancestry = masks.get_pair_mask(a, a) & ~calls.missing;
                const std::uint32_t alt = count_set_bits(same_ancestry & calls.first) +
                                          count_set_bits(same_ancestry & calls.second);
                counts[a][1] += alt;
                counts[a][0] +=
                    count_set_bits(same_ancestry) + count_set_bits(same_ancestry & diploid) - alt;
                for (std::size_t b = 0; b < a; ++b, ++pair) {
                    const std::uint64_t mixed_ancestry =
                        (masks.get_pair_mask(a, b) | masks.get_pair_mask(b, a)) & ~calls.missing;
                    for (const std::size_t k : {a, b}) {
                        counts[k][0] +=
                            count_set_bits(mixed_ancestry & ~(calls.first | calls.second));
                        counts[k][1] += count_set_bits(mixed_ancestry & calls.first & calls.second);
                    }
                    ambiguous_[pair] +=
                        count_set_bits(mixed_ancestry & (calls.first ^ calls.second));
                }
            }
        }
    });
}

void AlleleCounter::split_heterozygotes(std::size_t marker, const AlleleCounts* prior,
                                        AlleleCounts* split_counts) const {
    std::array<float, max_ancestries> odds{};
    for (int iteration = 0; iteration <= split_iterations; ++iteration) {
        for (std::size_t k = 0; k < ancestry_count_; ++k) {
            const AlleleCounts combined =
                prior != nullptr ? split_counts[k] + prior[k] : split_counts[k];
            odds[k] = (combined.alt + 0.5F) / (combined.ref + 0.5F);
            const auto& unambiguous = unambiguous_[marker * ancestry_count_ + k];
            split_counts[k] = {static_cast<float>(unambiguous[0]),
                               static_cast<float>(unambiguous[1])};
        }
        if (iteration == 0) continue;  // Initialize from the unambiguous alleles only.
        std::size_t pair = marker * count_distinct_pairs(ancestry_count_);
        for (std::size_t a = 0; a < ancestry_count_; ++a) {
            for (std::size_t b = 0; b < a; ++b, ++pair) {
                const auto heterozygote_count = static_cast<float>(ambiguous_[pair]);
                const float alt_in_a = heterozygote_count * (odds[a] / (odds[a] + odds[b]));
                split_counts[a] =
                    split_counts[a] + AlleleCounts{heterozygote_count - alt_in_a, alt_in_a};
                split_counts[b] =
                    split_counts[b] + AlleleCounts{alt_in_a, heterozygote_count - alt_in_a};
            }
        }
    }
}

std::vector<AlleleCounts> AlleleCounter::counts(const std::vector<AlleleCounts>& prior) const {
    std::vector<AlleleCounts> result(marker_count_ * ancestry_count_);
    parallel_for_ranges(marker_count_, 1024, [&](std::size_t begin, std::size_t end) {
        for (std::size_t marker = begin; marker < end; ++marker) {
            const std::size_t row = marker * ancestry_count_;
            split_heterozygotes(marker, prior.empty() ? nullptr : &prior[row], &result[row]);
        }
    });
    return result;
}

std::vector<AlleleCounts> count_alleles_by_ancestry(const std::vector<LabeledBatch>& samples,
                                                    std::size_t ancestry_count,
                                                    const std::vector<AlleleCounts>& prior) {
    AlleleCounter counter(samples.front().batch.calls.size(), ancestry_count);
    for (const LabeledBatch& labeled_batch : samples) counter.add(labeled_batch);
    return counter.counts(prior);
}

std::vector<AlleleCounts> add_counts(std::vector<AlleleCounts> counts,
                                     const std::vector<AlleleCounts>& addend) {
    for (std::size_t i = 0; i < addend.size(); ++i) counts[i] = counts[i] + addend[i];
    return counts;
}

double compute_fst(const std::vector<AlleleCounts>& counts, std::size_t ancestry_count,
                   std::size_t first_ancestry, std::size_t second_ancestry) {
    double between = 0;
    double total = 0;
    for (std::size_t row = 0; row < counts.size(); row += ancestry_count) {
        const AlleleCounts& a = counts[row + first_ancestry];
        const AlleleCounts& b = counts[row + second_ancestry];
        const double size_a = a.ref + a.alt;
        const double size_b = b.ref + b.alt;
        if (size_a < 2 || size_b < 2) continue;
        const double p = a.alt / size_a;
        const double q = b.alt / size_b;
        between += (p - q) * (p - q) - p * (1 - p) / (size_a - 1) - q * (1 - q) / (size_b - 1);
        total += p * (1 - q) + q * (1 - p);
    }
    return total > 0 ? between / total : NAN;
}

}  // namespace imputiq::ancestry
