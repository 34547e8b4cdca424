#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "ancestry/phasing/cohort_phase.hpp"
#include "genome/genotypes.hpp"

namespace imputiq::ancestry {

/// Exchanges the two alleles of `samples`.
void swap_haplotypes(Genotypes& calls, ConstBits samples);

/// Converts the records of one chromosome to the corrected phase, in order. An unphased
/// heterozygote that `CohortPhase` does not cover is phased by the haplotypes that match longest at
/// the flanking markers, and by the site's frequency in each ancestry.
class RecordPhaser {
public:
    RecordPhaser(const ChromosomeData& chromosome, const CohortCalls& calls,
                 const CohortPhase& phase);

    /// Moves to the sites that take their ancestry from `marker`, which must not decrease.
    void advance_to(std::size_t marker);

    /// Phases the records of one position. Every call becomes diploid; a haploid one, homozygous.
    void phase_position(std::span<GenotypeRecord> records);

    /// Each haplotype's ancestry at the current marker.
    [[nodiscard]] std::span<const std::uint8_t> ancestries() const { return ancestries_; }
    /// The samples whose phase in the input is opposite to the corrected one there.
    [[nodiscard]] ConstBits swapped_samples() const { return swaps_.swapped(); }

private:
    void load_stored_alleles();
    void normalize_calls(Genotypes& calls) const;
    void copy_stored_phase(Genotypes& calls) const;
    void phase_by_neighbors(Genotypes& calls) const;
    [[nodiscard]] float compute_match_weight(std::size_t haplotype, std::size_t other) const;
    [[nodiscard]] float predict_allele(std::size_t haplotype, std::span<const float> alleles,
                                       float frequency) const;
    void add_marker(const Genotypes& calls);

    const ChromosomeData& chromosome_;
    const std::vector<Tracts>& tracts_;
    const CohortPhase& phase_;
    SwapCursor swaps_;
    std::size_t marker_ = 0;
    std::size_t next_marker_ = 0;  ///< the first after the current position
    /// By haplotype: the alleles of `CohortPhase` at the 64 markers before `stored_end_`.
    std::vector<std::uint64_t> stored_alleles_;
    std::size_t stored_end_ = 0;
    std::vector<std::size_t> tract_indices_;
    std::vector<std::uint8_t> ancestries_;
    // A positional Burrows-Wheeler transform of the markers so far.
    std::vector<std::uint64_t> recent_alleles_;  ///< by haplotype; the latest marker is bit 0
    std::vector<std::uint32_t> order_;
    std::vector<std::uint32_t> ranks_;  ///< the inverse of `order_`
};

}  // namespace imputiq::ancestry
