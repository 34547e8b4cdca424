#pragma once

#include <cstddef>

namespace imputiq::study {

/// What one task uses. NaN stands for a cost that has not been measured.
struct TaskCost {
    double cpu_seconds = 0;
    double memory_mb = 0;
    double disk_bytes = 0;
};

/// The dimensions of a task's input.
struct TaskSize {
    double sample_count = 0;
    double panel_sample_count = 0;
    double site_count = 0;
    double typed_site_count = 0;
};

/// The cost of each kind of task. The rates were fitted to runs on 1000 Genomes data, on one thread
/// of the benchmark machine; `./run bench dry-run` compares them with a real run.
class CostModel {
public:
    /// The size of the study's own cohort file gives the compressibility of its genotypes.
    CostModel(double cohort_bytes, double sample_count, double site_count);

    [[nodiscard]] TaskCost estimate_study(const TaskSize& size) const;
    [[nodiscard]] TaskCost estimate_chunk_files(const TaskSize& size) const;
    [[nodiscard]] TaskCost estimate_mask(const TaskSize& size, bool is_sites_only) const;
    [[nodiscard]] TaskCost estimate_targets(const TaskSize& size) const;
    [[nodiscard]] TaskCost estimate_beagle_panel_phasing(const TaskSize& size) const;
    [[nodiscard]] TaskCost estimate_builtin_panel_phasing(const TaskSize& size) const;
    [[nodiscard]] TaskCost estimate_target_phasing(const TaskSize& size) const;
    [[nodiscard]] TaskCost estimate_panel_conversion(const TaskSize& size) const;

private:
    [[nodiscard]] double estimate_file_bytes(double sample_count, double site_count) const;
    [[nodiscard]] double estimate_typed_file_bytes(const TaskSize& size) const;

    double bytes_per_genotype_;
};

TaskCost estimate_beagle(const TaskSize& size);
TaskCost estimate_minimac4(const TaskSize& size);
TaskCost estimate_builtin(const TaskSize& size);

/// IMPUTE2 and BEAGLE 3, of which only the output's size is known.
TaskCost estimate_legacy_imputer(const TaskSize& size, bool is_compressed);

/// imputiq-evaluate, without phasing. `size.typed_site_count` is the sum over the arrays.
TaskCost estimate_evaluation(const TaskSize& size, std::size_t array_count,
                             std::size_t panel_count);

/// Leave-one-out has fewer iterations than the other designs: these are its fractions of their
/// time.
inline constexpr double leave_one_out_imputation_factor = 0.65;
inline constexpr double leave_one_out_phasing_factor = 0.4;

TaskCost estimate_ld(const TaskSize& size, std::size_t array_count);
TaskCost estimate_score(const TaskSize& size);

/// A task that reads a table of `row_count` rows, and writes `bytes_per_row` for each.
TaskCost estimate_table_pass(double row_count, double bytes_per_row);

inline constexpr double variant_row_bytes = 28;
inline constexpr double ld_row_bytes = 12;

}  // namespace imputiq::study
