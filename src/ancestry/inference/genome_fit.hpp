#pragma once

#include <string>
#include <vector>

#include "ancestry/inference/label_alignment.hpp"
#include "ancestry/models/model.hpp"
#include "util/counts.hpp"

namespace imputiq::ancestry {

/// One chromosome's contribution to the genome-wide fit.
struct ChromosomeFitStatistics {
    SufficientStatistics statistics;
    AncestryProfile profile;
};

/// Infers the ancestry of the training samples with a fitted model, and summarises it.
[[nodiscard]] ChromosomeFitStatistics compute_first_pass(const ModelInput& model_input,
                                                         const AncestryModel& model,
                                                         const Admixture& admixture);

/// The genome-wide parameters, estimated before any chromosome is called.
struct GenomeFit {
    std::vector<std::string> chromosomes;
    Admixture admixture;
    std::vector<AncestryProfile>
        profiles;  ///< without panels: each chromosome's, with aligned labels
    Counts site_counts;
    Counts allele_counts;
    std::vector<std::string> warnings;
    bool are_labels_resolved = true;
    bool is_deferred = false;  ///< no chromosome is fitted yet; `admixture` has the initial values
};

/// Estimates `fit.admixture` from all chromosomes, after aligning their labels if
/// `has_unnamed_ancestries`.
void pool_first_passes(std::vector<ChromosomeFitStatistics> first_passes,
                       bool has_unnamed_ancestries, GenomeFit& fit);

}  // namespace imputiq::ancestry
