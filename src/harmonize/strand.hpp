#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "genome/frequency.hpp"
#include "harmonize/allele_match.hpp"
#include "util/counts.hpp"

namespace imputiq::harmonize {

// The agreement of two files at a variant is the mean of (1 - 2x)(1 - 2y), where x and y are their
// ALT fractions after allele matching. It lies in [-1, 1], and inverting either file negates it.

/// The agreement of different samples, from ALT frequencies. NaN if either frequency is NaN.
constexpr double compute_frequency_agreement(double frequency, double other_frequency) {
    return (1 - 2 * frequency) * (1 - 2 * other_frequency);
}

/// NaN if no allele is called.
double compute_alt_frequency(AlleleCount count);

/// NaN if either count has no called allele.
double compute_frequency_agreement(AlleleCount count, AlleleCount other_count);

/// Decides whether the A/T and C/G SNPs of two files can be matched by their alleles. The state is
/// integer counts, so the decision is the same for any split into threads or parts.
class StrandEvidence {
public:
    StrandEvidence() = default;

    /// Restores what `to_counts` returned, or the sum of several. Absent keys count 0.
    explicit StrandEvidence(const Counts& counts);

    /// Counts one variant that both files have.
    void add_match(AlleleMatch match);

    /// Counts the agreement at such a variant. NaN, and variants other than SNPs, are ignored.
    void add_agreement(const Site& site, double agreement);

    void merge(const StrandEvidence& other);
    [[nodiscard]] Counts to_counts() const;

    /// Why A/T and C/G SNPs must be excluded, as a clause for a message; empty if they need not be.
    /// Either over 0.5% of the matches needed complementing, or these SNPs have a negative
    /// agreement significantly more often than other SNPs. The other SNPs are the control for
    /// population differences, sampling error and imputation error.
    [[nodiscard]] std::optional<std::string> find_conflict() const;

    /// The evidence that one file counts REF where the other counts ALT, as a clause for a message:
    /// over three quarters of the informative SNPs that are not A/T or C/G have negative agreement.
    [[nodiscard]] std::optional<std::string> find_inversion() const;

private:
    /// A SNP counts in each tier whose minimum |agreement| it reaches. Low tiers have more SNPs;
    /// high tiers have a cleaner control when the populations differ.
    static constexpr std::array<double, 3> tier_minimums{0.1, 0.3, 0.6};

    struct SnpCounts {
        std::int64_t informative = 0;
        std::int64_t discordant = 0;
    };
    struct AgreementTier {
        SnpCounts ambiguous;
        SnpCounts control;

        [[nodiscard]] bool has_excess_discordance() const;
    };

    /// Calls `visit(key, count)` for each count of `evidence`.
    static void visit_counts(auto& evidence, auto&& visit);

    std::int64_t match_count_ = 0;
    std::int64_t flip_count_ = 0;
    std::array<AgreementTier, tier_minimums.size()> tiers_{};
};

}  // namespace imputiq::harmonize
