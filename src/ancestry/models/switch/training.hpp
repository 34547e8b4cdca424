#pragma once

#include <cstddef>
#include <vector>

#include "ancestry/models/allele_counts.hpp"
#include "ancestry/models/grid.hpp"
#include "ancestry/models/model.hpp"

namespace imputiq::ancestry {

/// Allele frequencies cannot discriminate between panels with a lower Fst.
inline constexpr double min_informative_fst = 0.02;

/// The training samples of the SWITCH models, in memory at a grid of markers.
struct TrainingSet {
    MarkerGrid grid;
    std::size_t ancestry_count = 0;
    std::vector<AlleleCounts> prior;  ///< [marker][ancestry], from the panels
    std::vector<SampleBatch> cohort;

    /// The same samples at a subset of the markers. The result's grid indexes this one's.
    [[nodiscard]] TrainingSet select_subset(const MarkerGrid& subset) const;

    /// Each marker's allele counts over the cohort, pooled across ancestries.
    [[nodiscard]] std::vector<AlleleCounts> count_cohort_alleles() const;

    /// The cohort with every haplotype labeled as ancestry 0.
    [[nodiscard]] std::vector<LabeledBatch> label_single_ancestry() const;
};

/// Loads up to 1,024 cohort samples.
[[nodiscard]] TrainingSet load_training_set(const ModelInput& input, MarkerGrid grid);

/// Loads up to `max_batch_count` reference batches; none if there is no reference.
[[nodiscard]] std::vector<LabeledBatch> load_panels(const ModelInput& input, const MarkerGrid& grid,
                                                    std::size_t max_batch_count);

/// The most informative marker in each bin of `spacing_cm`.
[[nodiscard]] MarkerGrid make_informative_grid(const ModelInput& input, double spacing_cm);

/// The lowest Fst between two sampled ancestries; infinite if there are fewer than two.
[[nodiscard]] double compute_min_panel_fst(const ModelInput& input);

}  // namespace imputiq::ancestry
