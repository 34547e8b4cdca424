#include "study/task_costs.hpp"

#include <algorithm>
#include <cmath>

namespace imputiq::study {
namespace {

/// Compressed bytes of a record's site columns.
constexpr double site_column_bytes = 15;
constexpr double stage_memory_mb = 30;

double count_genotypes(const TaskSize& size) { return size.sample_count * size.site_count; }
double count_panel_genotypes(const TaskSize& size) {
    return size.panel_sample_count * size.site_count;
}
double count_typed_genotypes(const TaskSize& size) {
    return size.sample_count * size.typed_site_count;
}

double estimate_imputed_bytes(const TaskSize& size) {
    return size.site_count * (30 + 0.5 * size.sample_count);
}

double estimate_builtin_seconds(const TaskSize& size) {
    return 1e-7 * count_genotypes(size) + 2.3e-6 * count_typed_genotypes(size) +
           9e-6 * size.site_count;
}

/// Adds the JVM's start and compilation, and its young generation, which a long task fills.
TaskCost add_java_overhead(TaskCost cost, double allocated_mb_per_second) {
    const double young_generation_mb =
        std::min(550 + cost.memory_mb, allocated_mb_per_second * cost.cpu_seconds);
    return {cost.cpu_seconds + 1 + std::min(3.5, 3 * cost.cpu_seconds),
            150 + young_generation_mb + cost.memory_mb, cost.disk_bytes};
}

}  // namespace

CostModel::CostModel(double cohort_bytes, double sample_count, double site_count)
    : bytes_per_genotype_(std::max(cohort_bytes / site_count - site_column_bytes, 1.0) /
                          sample_count) {}

double CostModel::estimate_file_bytes(double sample_count, double site_count) const {
    return site_count * (site_column_bytes + bytes_per_genotype_ * sample_count);
}

/// An array's variants are commoner than the others, and compress less.
double CostModel::estimate_typed_file_bytes(const TaskSize& size) const {
    return estimate_file_bytes(2.3 * size.sample_count, size.typed_site_count);
}

TaskCost CostModel::estimate_study(const TaskSize& size) const {
    return {4e-8 * (count_genotypes(size) + count_panel_genotypes(size)) + 5e-6 * size.site_count,
            stage_memory_mb + 0.015 * (size.sample_count + size.panel_sample_count),
            estimate_file_bytes(size.sample_count, size.site_count)};
}

TaskCost CostModel::estimate_chunk_files(const TaskSize& size) const {
    return {2e-8 * (count_genotypes(size) + count_panel_genotypes(size)) + 5e-6 * size.site_count,
            stage_memory_mb,
            estimate_file_bytes(size.sample_count, size.site_count) +
                estimate_file_bytes(size.panel_sample_count, size.site_count)};
}

TaskCost CostModel::estimate_mask(const TaskSize& size, bool is_sites_only) const {
    return {(is_sites_only ? 0 : 5e-9) * count_genotypes(size) + 5e-7 * size.site_count,
            stage_memory_mb + 7e-5 * size.typed_site_count,
            is_sites_only ? site_column_bytes * size.typed_site_count
                          : estimate_typed_file_bytes(size)};
}

TaskCost CostModel::estimate_targets(const TaskSize& size) const {
    return {5e-8 * count_typed_genotypes(size), stage_memory_mb,
            2 * estimate_typed_file_bytes(size)};
}

TaskCost CostModel::estimate_beagle_panel_phasing(const TaskSize& size) const {
    // Beagle copies from at most 280 haplotypes.
    const double state_fraction = std::min(1.0, 2 * size.panel_sample_count / 280);
    return add_java_overhead(
        {1.8e-5 * state_fraction * count_panel_genotypes(size), 5e-6 * count_panel_genotypes(size),
         estimate_file_bytes(size.panel_sample_count, size.site_count)},
        12);
}

TaskCost CostModel::estimate_builtin_panel_phasing(const TaskSize& size) const {
    return {1.1e-6 * count_panel_genotypes(size),
            stage_memory_mb + 1.5e-6 * size.panel_sample_count * std::min(size.site_count, 2e5),
            estimate_file_bytes(size.panel_sample_count, size.site_count)};
}

TaskCost CostModel::estimate_target_phasing(const TaskSize& size) const {
    return add_java_overhead(
        {5e-5 * count_typed_genotypes(size) + 5e-8 * count_panel_genotypes(size),
         4e-5 * count_typed_genotypes(size) + 2.5e-7 * count_panel_genotypes(size),
         estimate_typed_file_bytes(size)},
        3);
}

TaskCost CostModel::estimate_panel_conversion(const TaskSize& size) const {
    return {1.1e-5 * size.site_count + 5e-8 * count_panel_genotypes(size), stage_memory_mb,
            estimate_file_bytes(size.panel_sample_count, size.site_count)};
}

TaskCost estimate_beagle(const TaskSize& size) {
    return add_java_overhead(
        {8e-7 * count_genotypes(size) + 1e-5 * count_typed_genotypes(size) +
             5e-8 * count_panel_genotypes(size),
         8.5e-5 * count_typed_genotypes(size) + 2.5e-7 * count_panel_genotypes(size),
         estimate_imputed_bytes(size)},
        30);
}

TaskCost estimate_minimac4(const TaskSize& size) {
    return {0.2 + 1e-6 * count_genotypes(size) + 2e-8 * count_panel_genotypes(size),
            20 + 1.4e-5 * std::min(size.sample_count, 200.0) * size.site_count,
            estimate_imputed_bytes(size)};
}

TaskCost estimate_builtin(const TaskSize& size) {
    return {estimate_builtin_seconds(size) + 1e-8 * count_panel_genotypes(size),
            stage_memory_mb + 0.02 * size.sample_count +
                2.5e-7 * size.panel_sample_count * std::min(size.site_count, 2e5),
            estimate_imputed_bytes(size)};
}

TaskCost estimate_legacy_imputer(const TaskSize& size, bool is_compressed) {
    // Three probabilities as text, most of them 0 or 1.
    return {NAN, NAN, is_compressed ? estimate_imputed_bytes(size) : 7 * count_genotypes(size)};
}

TaskCost estimate_evaluation(const TaskSize& size, std::size_t array_count,
                             std::size_t panel_count) {
    const auto arrays = static_cast<double>(array_count);
    TaskSize array_size = size;
    array_size.typed_site_count /= arrays;
    const double site_bytes =
        200 + size.sample_count * 5 / 8 +
        static_cast<double>(panel_count) * (100 + size.panel_sample_count / 8);
    constexpr double segment_mb = 1000;
    return {arrays * estimate_builtin_seconds(array_size),
            stage_memory_mb + 4 * arrays +
                1.5 * std::min(segment_mb, 1e-6 * site_bytes * size.site_count),
            arrays * (variant_row_bytes * size.site_count + 200 * size.sample_count)};
}

TaskCost estimate_ld(const TaskSize& size, std::size_t array_count) {
    const auto arrays = static_cast<double>(array_count);
    return {(4e-9 + 5e-9 * arrays) * count_genotypes(size) + 2e-6 * arrays * size.site_count,
            stage_memory_mb + arrays * (12 + 0.003 * size.sample_count),
            arrays * ld_row_bytes * size.site_count};
}

TaskCost estimate_score(const TaskSize& size) {
    return {3e-8 * count_genotypes(size) + 5e-6 * size.site_count, stage_memory_mb,
            variant_row_bytes * size.site_count + 200 * size.sample_count};
}

TaskCost estimate_table_pass(double row_count, double bytes_per_row) {
    return {row_count * (1e-6 + 5e-8 * bytes_per_row), stage_memory_mb, bytes_per_row * row_count};
}

}  // namespace imputiq::study
