#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "genome/frequency.hpp"

namespace imputiq::report {

/// The target: a fraction `target_precision` of the retained variants has IQS >= `min_iqs`.
struct CutoffTarget {
    double min_iqs = 0.8;
    double target_precision = 0.9;
};

/// Variant counts by accuracy against the truth.
struct OutcomeCounts {
    std::int64_t variant_count = 0;
    std::int64_t well_imputed = 0;
    std::int64_t false_positive_count = 0;  ///< Monomorphic in the truth.

    OutcomeCounts& operator+=(const OutcomeCounts& other);
};

/// Outcomes by the imputer's score. Cut-offs are in hundredths, from 0 to 100.
class ScoreHistogram {
public:
    static constexpr int max_cutoff = 100;

    void add(double score, const OutcomeCounts& outcome);
    ScoreHistogram& operator+=(const ScoreHistogram& other);

    /// The variants with a score of at least `cutoff`.
    [[nodiscard]] OutcomeCounts count_retained(int cutoff) const;

private:
    std::array<OutcomeCounts, max_cutoff + 1> bins_{};
};

/// Blocks are assigned round-robin to this many cross-validation folds.
inline constexpr std::size_t validation_fold_count = 5;
inline constexpr std::int64_t min_variants_for_cutoff = 500;
inline constexpr std::array customary_cutoffs{30, 80};

enum class CutoffStatus : std::uint8_t {
    validated,
    below_target,
    not_validated,
    unreachable,
    too_few_variants,
    too_few_samples
};

/// The recommended cut-off for one class of imputed MAF.
struct CutoffRecommendation {
    CutoffStatus status = CutoffStatus::too_few_variants;
    std::optional<int> cutoff;  ///< nullopt drops the class.
    ScoreHistogram histogram;
    OutcomeCounts held_out;  ///< Retained in each fold by the other folds' cut-off.
};

/// Recommends the lowest cut-off, from the customary 0.3 up, at which the fraction of well-imputed
/// variants reaches `target_precision` with 95% confidence, and cross-validates that rule. If none
/// does, it recommends the cut-off with the highest lower bound, so that a few variants cannot
/// decide whether the class is dropped; it is dropped only if that bound is at most 0.5. A class
/// with too few variants gets the customary cut-off.
CutoffRecommendation recommend_cutoff(std::span<const ScoreHistogram, validation_fold_count> folds,
                                      double target_precision);

}  // namespace imputiq::report
