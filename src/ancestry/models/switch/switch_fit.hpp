#pragma once

#include <vector>

#include "ancestry/models/switch/chain.hpp"
#include "ancestry/models/switch/training.hpp"

namespace imputiq::ancestry {

/// SWITCH's allele counts, fitted on one chromosome.
struct SwitchFit {
    MarkerGrid candidates;  ///< a subset of the input markers
    TrainingSet retained;   ///< its grid indexes `candidates`
    Tempering tempering = Tempering::three_quarters;
    std::vector<AlleleCounts> counts;  ///< cohort counts at retained markers, without the prior

    /// Emission weights from the cohort counts plus the prior.
    [[nodiscard]] std::vector<AlleleWeights> compute_weights() const;

    /// The batch restricted to the retained markers.
    [[nodiscard]] SampleBatch select_retained_markers(const SampleBatch& batch) const;

    /// Converts retained marker indices to input marker indices.
    void expand_to_markers(BatchAncestry& result) const;

    /// Infers the ancestry of `batch`, averaging the posteriors over the sets in `weights`.
    [[nodiscard]] BatchAncestry infer_ancestry(
        const SampleBatch& batch, const Admixture& admixture,
        const std::vector<std::vector<AlleleWeights>>& weights, bool with_posteriors) const;
};

/// Selects the markers and initializes the counts from the panels or, without panels, from LAMP.
[[nodiscard]] SwitchFit initialize_switch(const ModelInput& input, Admixture& admixture,
                                          bool is_pruned);

/// `initialize_switch`, then EM on the counts and the free admixture parameters.
[[nodiscard]] SwitchFit fit_switch(const ModelInput& input, Admixture& admixture, bool is_pruned);

/// The cohort's allele counts under LAMP's calls, computed without panels.
[[nodiscard]] std::vector<AlleleCounts> estimate_lamp_counts(const TrainingSet& training,
                                                             Admixture& admixture);

}  // namespace imputiq::ancestry
