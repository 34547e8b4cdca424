#include "ancestry/models/switch/pair_frequencies.hpp"

#include <bit>
#include <map>

#include "ancestry/models/switch/observations.hpp"
#include "util/parallel.hpp"

namespace imputiq::ancestry {
namespace {

constexpr int pair_iterations = 8;
constexpr float pseudo_haplotypes = 4;

/// An ancestry pair with the observations at two adjacent markers.
struct PairPattern {
    std::uint8_t first;
    std::uint8_t second;
    std::uint8_t previous;
    std::uint8_t current;
    auto operator<=>(const PairPattern&) const = default;
};
using PairPatternCounts = std::map<PairPattern, float>;

void count_patterns(const SampleBatch& batch, std::size_t marker, std::uint64_t sample_mask,
                    PairPattern pattern, PairPatternCounts& patterns) {
    const auto previous = get_observation_masks(batch.calls[marker - 1], batch.haploid);
    const auto current = get_observation_masks(batch.calls[marker], batch.haploid);
    for (pattern.previous = 0; pattern.previous < observation_count; ++pattern.previous) {
        if (pattern.previous == missing_call || (sample_mask & previous[pattern.previous]) == 0)
            continue;
        for (pattern.current = 0; pattern.current < observation_count; ++pattern.current) {
            const std::uint64_t matching =
                sample_mask & previous[pattern.previous] & current[pattern.current];
            if (pattern.current != missing_call && matching != 0)
                patterns[pattern] += static_cast<float>(std::popcount(matching));
        }
    }
}

/// Advances `masks` from `marker - 1` to `marker`.
void add_patterns(const SampleBatch& batch, AncestryMasks& masks, std::size_t marker,
                  std::uint8_t ancestry_count, PairPatternCounts& patterns) {
    std::array<std::array<std::uint64_t, max_ancestries>, max_ancestries> previous_masks{};
    masks.advance_to(marker - 1);
    for (std::size_t a = 0; a < ancestry_count; ++a) {
        for (std::size_t b = 0; b < ancestry_count; ++b)
            previous_masks[a][b] = masks.get_pair_mask(a, b);
    }
    masks.advance_to(marker);
    for (std::uint8_t a = 0; a < ancestry_count; ++a) {
        for (std::uint8_t b = 0; b < ancestry_count; ++b) {
            count_patterns(batch, marker, previous_masks[a][b] & masks.get_pair_mask(a, b),
                           {a, b, 0, 0}, patterns);
        }
    }
}

/// Apportions a pattern's `sample_count` among the haplotype pairs consistent with it.
void add_expected_counts(PairPattern pattern, float sample_count, const PairFrequencies* estimates,
                         std::vector<PairFrequencies>& next) {
    const auto for_each_phasing = [&](auto visit) {
        for (unsigned previous = 0; previous < 4; ++previous) {
            if (!is_compatible(pattern.previous, previous % 2, previous / 2)) continue;
            for (unsigned current = 0; current < 4; ++current) {
                if (!is_compatible(pattern.current, current % 2, current / 2)) continue;
                visit(previous, current,
                      estimates[pattern.first][previous % 2][current % 2] *
                          estimates[pattern.second][previous / 2][current / 2]);
            }
        }
    };
    float total = 0;
    for_each_phasing([&](unsigned, unsigned, float probability) { total += probability; });
    for_each_phasing([&](unsigned previous, unsigned current, float probability) {
        next[pattern.first][previous % 2][current % 2] += sample_count * probability / total;
        if (pattern.current < haploid_ref)
            next[pattern.second][previous / 2][current / 2] += sample_count * probability / total;
    });
}

PairFrequencies scale_to_sum(PairFrequencies pair, float sum) {
    const float factor = sum / (pair[0][0] + pair[0][1] + pair[1][0] + pair[1][1]);
    for (auto& row : pair) row = {row[0] * factor, row[1] * factor};
    return pair;
}

/// On entry, `pairs` contains the frequencies under linkage equilibrium.
void estimate_pairs(const PairPatternCounts& patterns, PairFrequencies* pairs,
                    std::size_t ancestry_count) {
    std::vector<PairFrequencies> pseudocounts;
    for (std::size_t k = 0; k < ancestry_count; ++k)
        pseudocounts.push_back(scale_to_sum(pairs[k], pseudo_haplotypes));
    for (int iteration = 0; iteration < pair_iterations; ++iteration) {
        auto next = pseudocounts;
        for (const auto& [pattern, sample_count] : patterns)
            add_expected_counts(pattern, sample_count, pairs, next);
        for (std::size_t k = 0; k < ancestry_count; ++k) pairs[k] = scale_to_sum(next[k], 1);
    }
}

}  // namespace

std::vector<PairFrequencies> estimate_pair_frequencies(const std::vector<LabeledBatch>& samples,
                                                       std::size_t ancestry_count,
                                                       const std::vector<AlleleCounts>& prior) {
    const auto counts =
        add_counts(count_alleles_by_ancestry(samples, ancestry_count, prior), prior);
    std::vector<PairFrequencies> pairs(counts.size());
    for (std::size_t index = 0; index < counts.size(); ++index) {
        const float p =
            estimate_frequency(counts[index < ancestry_count ? index : index - ancestry_count]);
        const float q = estimate_frequency(counts[index]);
        pairs[index] = {{{(1 - p) * (1 - q), (1 - p) * q}, {p * (1 - q), p * q}}};
    }
    parallel_for_ranges(
        counts.size() / ancestry_count - 1, 2048, [&](std::size_t begin, std::size_t end) {
            std::vector<AncestryMasks> masks(samples.begin(), samples.end());
            for (std::size_t marker = begin + 1; marker <= end; ++marker) {
                PairPatternCounts patterns;
                for (std::size_t index = 0; index < samples.size(); ++index) {
                    add_patterns(samples[index].batch, masks[index], marker,
                                 static_cast<std::uint8_t>(ancestry_count), patterns);
                }
                estimate_pairs(patterns, &pairs[marker * ancestry_count], ancestry_count);
            }
        });
    return pairs;
}

}  // namespace imputiq::ancestry
