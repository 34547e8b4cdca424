#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "report/statistics/accuracy_sums.hpp"
#include "report/statistics/cutoffs.hpp"
#include "report/statistics/density.hpp"
#include "report/statistics/score_agreement.hpp"
#include "report/statistics/windows.hpp"

namespace imputiq::report {

/// Sums over a block of at least 1 cM: the unit of the bootstrap and of cross-validation.
struct BlockSums {
    ClassAccuracySums truth{};   ///< All polymorphic truth variants: typed count 1, absent 0.
    ClassAccuracySums shared{};  ///< The variants that every compared run imputed.

    BlockSums& operator+=(const BlockSums& other);
};

/// Outcomes by one of the imputer's scores, for each class of imputed MAF.
using ClassHistograms = std::array<ScoreHistogram, maf_class_count>;

/// Counts over a run's sites, independent of position.
struct SiteTotals {
    std::int64_t imputed_count = 0;
    std::int64_t truth_count = 0;
    std::int64_t probability_count = 0;
    std::int64_t reported_count = 0;
    std::int64_t hard_call_count = 0;
    std::int64_t uncertain_count = 0;   ///< `info` is below 1.
    std::int64_t max_sample_count = 0;  ///< The largest `n` of any variant.
    std::int64_t max_allele_count = 0;
    std::int64_t polymorphic_genotype_count = 0;  ///< The sum of `n` where `maf` is above 0.
    std::int64_t all_heterozygous_count = 0;  ///< `maf` is above 0, yet IQS and r2 are undefined.
    ScoreAgreement info_agreement, allelic_r2_agreement;
    AccuracySums polymorphic;  ///< Imputed variants that are polymorphic in the truth.
    AccuracySums singletons;   ///< Rare singletons, counted as in BlockSums::truth.

    /// By reason, then by MafClass.
    std::map<std::string, std::array<std::int64_t, maf_class_count + 1>, std::less<>>
        excluded_by_reason;

    SiteTotals& operator+=(const SiteTotals& other);
};

/// Sums over one batch within a block. Sites must be added in order of position.
struct BatchAccumulator : SiteTotals {
    /// Also sets `info` and `reported` to 0 where `imputed_maf` is 0.
    void add_imputed(VariantScores& scores, double min_iqs, DensityGrids& densities);
    void add_excluded(std::int64_t pos, const AlleleCount& truth, std::string_view reason);

    BlockSums block;
    ClassHistograms by_reported;
    ClassHistograms by_info;
    WindowedAccuracy windows{WindowedAccuracy::min_width_bp, SIZE_MAX};

private:
    void add_to_truth(MafClass maf_class, const AlleleCount& truth, const AccuracySums& sums);
};

}  // namespace imputiq::report
