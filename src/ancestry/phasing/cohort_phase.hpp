#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ancestry/inference/cohort_calls.hpp"
#include "ancestry/inference/marker_row_store.hpp"
#include "ancestry/phasing/swaps.hpp"

namespace imputiq::ancestry {

/// Relates the corrected phase of one chromosome to the other phases. Swaps are by sample.
struct CohortPhase {
    std::vector<SwapMarkers> model_swaps;   ///< to the order of the model's calls and posteriors
    std::vector<SwapMarkers> allele_swaps;  ///< to the phase of the input's genotypes
    /// To the order of .msp.tsv: that of the input, or none if any sample is unphased.
    std::vector<SwapMarkers> msp_swaps;
    std::vector<Word> unphased_samples;
    /// If any sample is unphased: every haplotype, as a pattern of 32 markers.
    std::unique_ptr<MarkerRowStore> haplotypes;

    [[nodiscard]] bool is_input_phased() const { return haplotypes == nullptr; }
};

struct PhasingOptions {
    bool has_ordered_calls = true;  ///< the model orders its calls by the input's phase, if any
    bool needs_alleles = false;     ///< genotypes or dosages are written in the corrected phase
    std::string scratch_path;
};

/// Removes the switch errors from the tracts and recombinations of `calls`. Alleles are assigned to
/// ancestries one by one only if an output needs that; otherwise they follow the model's swaps.
[[nodiscard]] CohortPhase correct_phase(const ChromosomeData& chromosome, CohortCalls& calls,
                                        const PhasingOptions& options);

}  // namespace imputiq::ancestry
