#pragma once

#include <cstddef>
#include <vector>

#include "ancestry/input/chromosome.hpp"
#include "ancestry/qc/missing_source.hpp"

namespace imputiq::ancestry {

/// How the called tracts fit their panels. All members are sums over chromosomes, and are empty if
/// an ancestry has no panel.
struct PanelFit {
    std::vector<ShiftMoments> moments;  ///< by ancestry
    /// Of the samples with no heterozygous call, which fit no panel if they are pseudo-haploid.
    std::vector<ShiftMoments> homozygous_moments;
    std::vector<double> sample_scores;       ///< [sample][ancestry]; includes genotype errors
    std::vector<double> sample_information;  ///< [sample][ancestry]

    void add(const PanelFit& other);

    /// Whether the members are all empty, or all have the expected lengths.
    [[nodiscard]] bool is_consistent(std::size_t sample_count, std::size_t ancestry_count) const;
};

void visit_fields(PanelFit& fit, auto visit) {
    visit("moments", fit.moments);
    visit("homozygous_moments", fit.homozygous_moments);
    visit("sample_scores", fit.sample_scores);
    visit("sample_information", fit.sample_information);
}

/// For each ancestry, the mean of its entries of `pair_fst`, which is ordered as CohortCalls::fst.
[[nodiscard]] std::vector<double> compute_mean_fst(const std::vector<double>& pair_fst,
                                                   std::size_t ancestry_count);

/// Also fills `unassigned_segments`, which has an entry for each sample.
[[nodiscard]] PanelFit compute_panel_fit(
    const ChromosomeData& chromosome, const AncestryModel& model,
    const std::vector<Tracts>& haplotypes, const std::vector<double>& pair_fst,
    std::vector<std::vector<MarkerRange>>& unassigned_segments);

/// Fractions of the genomes that fit no panel.
struct UnassignedFractions {
    double missing_source = 0;  ///< of the samples that can be tested; NaN if there are none
    double homozygous = 0;      ///< of all samples, in those with no heterozygous call
    double relearned = 0;       ///< the part of `missing_source` in `relearned_ancestries`
    std::vector<std::size_t> relearned_ancestries;  ///< see MissingSource::is_relearned
};

/// `fst` is by ancestry.
[[nodiscard]] UnassignedFractions estimate_unassigned_fractions(const PanelFit& fit,
                                                                const std::vector<double>& fst);

}  // namespace imputiq::ancestry
