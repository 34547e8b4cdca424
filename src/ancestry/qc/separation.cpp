#include "ancestry/qc/separation.hpp"

#include <algorithm>
#include <cmath>

#include "ancestry/models/lamp/clustering.hpp"
#include "ancestry/models/switch/observations.hpp"
#include "ancestry/models/switch/pruning.hpp"
#include "ancestry/models/switch/training.hpp"
#include "util/parallel.hpp"

namespace imputiq::ancestry {
namespace {

constexpr std::size_t tested_window_count = 7;
constexpr std::size_t max_tested_batches = 8;
constexpr double tested_window_cm = 15;
constexpr double tested_spacing_cm = 0.01;
constexpr double min_split_strength = 1.1;
// Lower with a panel, which fixes the labels; an ancestry that duplicates it fails the Fst test.
constexpr double min_anchored_strength = 0.9;

/// Restricts the genotypes and tracts to `markers`, which must ascend.
LabeledBatch subset_labeled_batch(const LabeledBatch& labeled_batch,
                                  const std::vector<std::uint32_t>& markers) {
    LabeledBatch selected{select_markers(labeled_batch.batch, markers), labeled_batch.haplotypes};
    for (Tracts& tracts : selected.haplotypes) {
        for (Tract& tract : tracts) {
            tract.end = static_cast<std::uint32_t>(std::ranges::lower_bound(markers, tract.end) -
                                                   markers.begin());
        }
    }
    return selected;
}

/// Markers are selected by pooled frequency, not by the calls under test.
std::vector<LabeledBatch> load_pruned_cohort(const ModelInput& model_input,
                                             const std::vector<Tracts>& haplotypes,
                                             std::vector<double>& cm) {
    const MarkerGrid thinned = make_informative_grid(model_input, tested_spacing_cm);
    std::vector<LabeledBatch> labeled_batches;
    for (const std::size_t index :
         select_training_batches(*model_input.cohort, max_tested_batches)) {
        LabeledBatch unpruned{model_input.cohort->load(index)};
        const Tracts* first = &haplotypes[2 * unpruned.batch.first_sample];
        unpruned.haplotypes.assign(first, first + 2 * unpruned.batch.sample_count);
        labeled_batches.push_back(subset_labeled_batch(unpruned, thinned.markers));
    }
    const auto counts = count_alleles_by_ancestry(labeled_batches, model_input.ancestry_count, {});
    std::vector<AlleleCounts> overall(thinned.size());
    for (std::size_t index = 0; index < counts.size(); ++index) {
        overall[index / model_input.ancestry_count] =
            overall[index / model_input.ancestry_count] + counts[index];
    }
    const MarkerGrid retained =
        prune_markers(thinned.cm, labeled_batches, model_input.ancestry_count,
                      compute_informativeness(overall, 1));
    for (LabeledBatch& labeled_batch : labeled_batches)
        labeled_batch = subset_labeled_batch(labeled_batch, retained.markers);
    cm = retained.cm;
    return labeled_batches;
}

}  // namespace

std::vector<double> compute_split_strengths(const ModelInput& model_input,
                                            const std::vector<Tracts>& haplotypes) {
    std::vector<double> medians(model_input.ancestry_count * (model_input.ancestry_count - 1) / 2,
                                NAN);
    if (!std::ranges::contains(model_input.sampled, false)) return medians;
    std::vector<double> cm;
    const auto labeled_batches = load_pruned_cohort(model_input, haplotypes, cm);
    SufficientStatistics tract_statistics;
    for (const LabeledBatch& labeled_batch : labeled_batches)
        tract_statistics.add(
            compute_tract_statistics(labeled_batch, cm, model_input.ancestry_count));
    std::vector strengths(medians.size(), std::vector<double>(tested_window_count, -1));
    parallel_for_each(tested_window_count, [&](std::size_t index) {
        const std::size_t centre = (2 * index + 1) * cm.size() / (2 * tested_window_count);
        std::vector<std::uint32_t> markers;
        for (std::uint32_t marker = 0; marker < cm.size(); ++marker) {
            if (std::abs(cm[marker] - cm[centre]) <= tested_window_cm / 2)
                markers.push_back(marker);
        }
        std::vector<LabeledBatch> window;
        window.reserve(labeled_batches.size());
        for (const LabeledBatch& labeled_batch : labeled_batches)
            window.push_back(subset_labeled_batch(labeled_batch, markers));
        for (std::size_t first_ancestry = 0, pair = 0; first_ancestry < model_input.ancestry_count;
             ++first_ancestry) {
            for (std::size_t second_ancestry = 0; second_ancestry < first_ancestry;
                 ++second_ancestry, ++pair) {
                // A rare ancestry always gives a weak split, so it is not tested if it has a panel.
                if (model_input.sampled[tract_statistics.morgans[first_ancestry] <
                                                tract_statistics.morgans[second_ancestry]
                                            ? first_ancestry
                                            : second_ancestry])
                    continue;
                strengths[pair][index] = compute_split_strength(window, model_input.ancestry_count,
                                                                first_ancestry, second_ancestry);
            }
        }
    });
    for (std::size_t pair = 0; pair < medians.size(); ++pair) {
        std::ranges::sort(strengths[pair]);
        if (strengths[pair].back() != -1) medians[pair] = strengths[pair][tested_window_count / 2];
    }
    return medians;
}

bool is_distinguishable(double fst, double split_strength, bool either_sampled) {
    const double min_strength = either_sampled ? min_anchored_strength : min_split_strength;
    return fst >= min_informative_fst && !(split_strength < min_strength);
}

}  // namespace imputiq::ancestry
