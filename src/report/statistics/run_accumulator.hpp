#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "report/statistics/batch_accumulator.hpp"

namespace imputiq::report {

/// Outcomes by one of the imputer's scores, for each class of imputed MAF and fold of blocks.
struct ScoreFolds {
    std::array<std::array<ScoreHistogram, validation_fold_count>, maf_class_count> folds{};
    ClassHistograms open_block{};

    void close_block(std::size_t fold);
};

/// The sums over a run's per-variant tables. Batches must be added in order of position.
struct RunAccumulator : SiteTotals {
    void start_chromosome(const std::string& name);
    void add(const BatchAccumulator& batch);

    /// `join_previous` merges the short last block of a chromosome into the previous one.
    void close_block(bool join_previous);

    [[nodiscard]] ClassAccuracySums sum_blocks(ClassAccuracySums BlockSums::* sums_member) const;
    [[nodiscard]] std::size_t count_nonempty_blocks() const;
    [[nodiscard]] std::int64_t count_excluded(std::string_view reason) const;

    BlockSums open_block;
    std::vector<BlockSums> blocks;

    ScoreFolds by_reported;
    ScoreFolds by_info;
    DensityGrids densities;
    WindowedAccuracy overview_windows{WindowedAccuracy::min_width_bp, 600};
    WindowedAccuracy detail_windows{5 * WindowedAccuracy::min_width_bp, 200'000};
};

}  // namespace imputiq::report
