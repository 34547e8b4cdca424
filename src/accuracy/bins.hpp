#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "genome/variant_scores.hpp"

namespace imputiq::accuracy {

/// One row of the bins table. `bin_variable` is maf, maf_class, max_r2, max_r2_common (MAF above 5%
/// only) or untagged (no polymorphic typed variant in the window).
struct BinRow {
    std::string_view bin_variable;
    double lower = 0;
    double upper = 0;
    std::string_view statistic;
    std::int64_t value_count = 0;
    double mean = NAN;
    double sd = NAN;
};

/// The count, mean and sample SD of the values that are not NaN.
class RunningMoments {
public:
    void add(double value) {
        if (std::isnan(value)) return;
        if (count_++ == 0) origin_ = value;
        sum_ += value - origin_;
        squares_ += (value - origin_) * (value - origin_);
    }
    RunningMoments& operator+=(const RunningMoments& other);
    [[nodiscard]] std::int64_t count() const { return count_; }
    [[nodiscard]] double compute_mean() const;
    [[nodiscard]] double compute_sd() const;

private:
    std::int64_t count_ = 0;
    double origin_ = 0;  // Shifting by the first value avoids cancellation.
    double sum_ = 0;
    double squares_ = 0;
};

/// Every statistic, binned by MAF and by LD. Monomorphic variants are in no bin.
class AccuracyBins {
public:
    struct BinnedVariantCounts {
        std::int64_t binned_count = 0;
        std::int64_t monomorphic_count = 0;
        std::int64_t with_ld_count = 0;  ///< Binned variants that are in the LD table.
        bool has_truth = false;
        bool has_er2 = false;
    };

    /// `max_r2` is empty if unknown, and NaN if the variant has no tag.
    void add(const VariantScores& scores, std::optional<double> max_r2);
    AccuracyBins& operator+=(const AccuracyBins& other);

    [[nodiscard]] const BinnedVariantCounts& variants() const { return variants_; }

    /// Rows for the non-empty bins, and for all three MAF classes.
    [[nodiscard]] std::vector<BinRow> make_rows() const;

private:
    struct StatisticsBin {
        std::int64_t variants = 0;
        std::array<RunningMoments, statistic_names.size()> statistics;

        StatisticsBin& operator+=(const StatisticsBin& other);
    };

    std::array<StatisticsBin, 50> by_maf_;
    std::array<StatisticsBin, 100> by_ld_;
    std::array<StatisticsBin, 100> common_by_ld_;
    StatisticsBin untagged_;
    BinnedVariantCounts variants_;
};

}  // namespace imputiq::accuracy
