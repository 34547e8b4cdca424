#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "genome/site.hpp"

namespace imputiq {

/// Probabilities are integer multiples of 2^-30, so that their sums are exact in any order.
inline constexpr int probability_bits = 30;
inline constexpr std::uint32_t probability_one = 1U << probability_bits;

/// The genotype posterior of one sample at one biallelic variant. The default is P(REF/REF) = 1.
struct Posterior {
    std::uint32_t one_alt = 0;  ///< P(one ALT allele); the dosage itself when `dosage_only`.
    std::uint32_t two_alts = 0;
    std::uint8_t best_genotype = 0;  ///< The most probable ALT count, the lowest on a tie.
    std::uint8_t ploidy = 2;         ///< 0 when the sample is missing.
    bool dosage_only = false;
    bool has_unknown_ploidy = false;  ///< While decoding: a dosage whose GT is a single ".".

    /// Divides by the sum; all zero is missing. A haploid sample has p2 = 0.
    static Posterior from_probabilities(double p0, double p1, double p2, std::uint8_t ploidy = 2) {
        const double sum = p0 + p1 + p2;
        if (sum == 0) return missing();
        const double scale = probability_one / sum;
        const auto two_alts_scaled = static_cast<std::uint32_t>(std::llrint(p2 * scale));
        const auto one_alt_scaled = static_cast<std::uint32_t>(std::llrint(p1 * scale));
        const int best_genotype = p2 > std::max(p0, p1) ? 2 : static_cast<int>(p1 > p0);
        return {std::min(one_alt_scaled, probability_one - two_alts_scaled), two_alts_scaled,
                static_cast<std::uint8_t>(best_genotype), ploidy};
    }
    static Posterior from_haplotypes(double first, double second) {
        return from_probabilities((1 - first) * (1 - second),
                                  first * (1 - second) + second * (1 - first), first * second);
    }
    static Posterior from_haplotype(double alt) { return from_probabilities(1 - alt, alt, 0, 1); }
    static Posterior from_dosage(double dosage) {
        return {.one_alt = static_cast<std::uint32_t>(std::llrint(dosage * probability_one)),
                .dosage_only = dosage > 0};
    }
    static Posterior missing() { return {.ploidy = 0}; }

    [[nodiscard]] std::uint32_t dosage() const { return one_alt + 2 * two_alts; }
    [[nodiscard]] bool is_reference() const { return (one_alt | two_alts) == 0 && ploidy == 2; }

    /// The posterior for a record whose REF and ALT are swapped.
    [[nodiscard]] Posterior with_swapped_alleles() const;

    /// A diploid coding of a haploid sample (0 or 2), on the haploid scale.
    [[nodiscard]] Posterior as_haploid() const {
        return from_haplotype(dosage() / 2.0 / probability_one);
    }

    bool operator==(const Posterior&) const = default;
};

struct SamplePosterior {
    std::uint32_t sample = 0;
    Posterior posterior;

    bool operator==(const SamplePosterior&) const = default;
};

/// The formula of an imputer's own score, which determines how to recompute it over folds.
enum class ScoreFormula : std::uint8_t { unknown, haplotype_r2, info, allelic_r2 };

struct ReportedScore {
    float value = NAN;
    ScoreFormula formula = ScoreFormula::unknown;
    std::string_view field;  ///< A literal, such as "DR2"; empty when the file has none.
};

/// One imputed variant, stored sparsely. Most samples at most variants have P(REF/REF) = 1, so only
/// the others have entries, and run time is proportional to the entry count.
struct ImputedRecord {
    Site site;
    std::vector<SamplePosterior> sparse_entries;
    ReportedScore reported;
    float er2 = NAN;                ///< The imputer's leave-one-out r2 at a typed site.
    bool dosage_only = false;       ///< The record has dosages and no probabilities.
    bool is_typed = false;          ///< The imputer flags the site as genotyped in its input.
    bool hard_calls_only = false;   ///< The genotypes carry no estimate of their uncertainty.
    bool is_leave_one_out = false;  ///< A typed site that was imputed with its own calls masked.

    /// Recodes a record of `sample_count` samples whose REF and ALT are swapped.
    void swap_alleles(std::size_t sample_count);

    [[nodiscard]] bool has_same_data(const ImputedRecord& other) const {
        return sparse_entries == other.sparse_entries;
    }
};

}  // namespace imputiq
