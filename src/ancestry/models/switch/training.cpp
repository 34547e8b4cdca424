#include "ancestry/models/switch/training.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "ancestry/models/switch/observations.hpp"
#include "ancestry/models/switch/pruning.hpp"
#include "util/parallel.hpp"

namespace imputiq::ancestry {
namespace {

constexpr std::size_t max_cohort_batches = 16;

/// Related populations have similar frequencies (Balding and Nichols), so each panel is shrunk
/// toward the pooled frequency with a pseudocount of 1 / Fst. Otherwise sampling noise between two
/// similar panels would be treated as evidence.
std::vector<AlleleCounts> shrink_panel_counts(const ModelInput& input, const MarkerGrid& grid) {
    auto counts = grid.select_rows(input.panel_counts, input.ancestry_count);
    const auto pseudocount = static_cast<float>(1 / std::max(compute_min_panel_fst(input), 0.001));
    for (std::size_t row = 0; row < counts.size(); row += input.ancestry_count) {
        AlleleCounts pooled;
        for (std::size_t k = 0; k < input.ancestry_count; ++k) pooled = pooled + counts[row + k];
        const float alt = estimate_frequency(pooled);
        for (std::size_t k = 0; k < input.ancestry_count; ++k) {
            if (input.sampled[k])
                counts[row + k] =
                    counts[row + k] + AlleleCounts{pseudocount * (1 - alt), pseudocount * alt};
        }
    }
    return counts;
}

LabeledBatch label_as_one_ancestry(SampleBatch batch) {
    const Tracts single_tract{{static_cast<std::uint32_t>(batch.calls.size()), 0}};
    std::vector<Tracts> haplotypes(2 * batch.sample_count, single_tract);
    return {std::move(batch), std::move(haplotypes)};
}

}  // namespace

TrainingSet TrainingSet::select_subset(const MarkerGrid& subset) const {
    return {subset, ancestry_count, subset.select_rows(prior, ancestry_count),
            select_markers(cohort, subset.markers)};
}

std::vector<LabeledBatch> TrainingSet::label_single_ancestry() const {
    return {std::from_range, std::views::transform(cohort, label_as_one_ancestry)};
}

std::vector<AlleleCounts> TrainingSet::count_cohort_alleles() const {
    return count_alleles_by_ancestry(label_single_ancestry(), 1, {});
}

TrainingSet load_training_set(const ModelInput& input, MarkerGrid grid) {
    const auto selected = select_training_batches(*input.cohort, max_cohort_batches);
    TrainingSet training{{},
                         input.ancestry_count,
                         shrink_panel_counts(input, grid),
                         std::vector<SampleBatch>(selected.size())};
    parallel_for_each(selected.size(), [&](std::size_t index) {
        training.cohort[index] = select_markers(input.cohort->load(selected[index]), grid.markers);
    });
    training.grid = std::move(grid);
    return training;
}

std::vector<LabeledBatch> load_panels(const ModelInput& input, const MarkerGrid& grid,
                                      std::size_t max_batch_count) {
    std::vector<LabeledBatch> panels;
    if (input.reference == nullptr) return panels;
    for (const std::size_t index : select_training_batches(*input.reference, max_batch_count)) {
        panels.push_back(label_unadmixed(select_markers(input.reference->load(index), grid.markers),
                                         input.reference_ancestry));
    }
    return panels;
}

MarkerGrid make_informative_grid(const ModelInput& input, double spacing_cm) {
    if (std::ranges::count(input.sampled, true) >= 2) {
        return MarkerGrid::thin_markers(
            input.cm, spacing_cm,
            compute_informativeness(input.panel_counts, input.ancestry_count));
    }
    const auto counts =
        count_alleles_by_ancestry({label_as_one_ancestry(input.cohort->load(0))}, 1, {});
    return MarkerGrid::thin_markers(input.cm, spacing_cm, compute_informativeness(counts, 1));
}

double compute_min_panel_fst(const ModelInput& input) {
    double min_fst = INFINITY;
    for (std::size_t a = 0; a < input.ancestry_count; ++a) {
        for (std::size_t b = 0; b < a; ++b) {
            min_fst =
                std::fmin(min_fst, compute_fst(input.panel_counts, input.ancestry_count, a, b));
        }
    }
    return min_fst;
}

}  // namespace imputiq::ancestry
