#pragma once

#include <cstdint>
#include <vector>

#include "genome/variant_scores.hpp"
#include "report/table.hpp"

namespace imputiq::report {

/// The scatter plots of Ramnarine et al. as 2D histograms, of constant size for any variant count.
class DensityGrids {
public:
    DensityGrids();

    /// `scores` must be polymorphic in the truth.
    void add(const VariantScores& scores);
    DensityGrids& operator+=(const DensityGrids& other);

    /// One row for each non-empty cell, with columns "Y:X:all" and "Y:X:common" for each pair.
    [[nodiscard]] ReportTable make_pair_table() const;

    /// IQS minus r2, by MAF.
    [[nodiscard]] ReportTable make_difference_table() const;

private:
    std::vector<std::int64_t> pair_counts_;
    std::vector<std::int64_t> difference_counts_;
};

}  // namespace imputiq::report
