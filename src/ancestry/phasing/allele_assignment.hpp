#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "ancestry/models/copying/diplotype_chain.hpp"
#include "ancestry/phasing/swaps.hpp"

namespace imputiq::ancestry {

/// What is known of each ancestry's haplotypes. Window w has the 32 markers from 32 * w.
struct AncestryHaplotypes {
    std::span<const double> cm;
    std::vector<PanelDuplicate> duplicates;   ///< as in `copying::Donors`
    std::vector<copying::DonorSlots> donors;  ///< by ancestry
    std::vector<float> frequencies;           ///< [marker * ancestries + k], of ALT
};

/// Sets the switch rate of all donors to the one that best explains the genotypes of `group`, on a
/// part of the chromosome. It is high if LD is weak or the donors are few. `tracts` is the
/// cohort's.
void fit_donor_switch_rate(const copying::PatternGroup& group, const std::vector<Tracts>& tracts,
                           AncestryHaplotypes& haplotypes);

/// Decides which ancestry has the ALT allele at each heterozygous marker where a sample's two
/// ancestries differ, and returns the swaps from the phase in `group` to that of `tracts`.
///
/// Each haplotype copies from the donors of its ancestry. The phase of the input is a prior, with
/// switch errors at an estimated rate; `initial_swaps` gives its first estimate, or is null. An
/// unphased sample is also phased where its two ancestries are equal.
[[nodiscard]] SwapMarkers assign_alleles(const copying::PatternGroup& group, std::size_t lane,
                                         SampleTracts tracts, const SwapMarkers* initial_swaps,
                                         const AncestryHaplotypes& haplotypes,
                                         copying::DiplotypeChain& chain);

}  // namespace imputiq::ancestry
