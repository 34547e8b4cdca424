#pragma once

#include <vector>

#include "haplotype/sample_model.hpp"
#include "haplotype/window.hpp"

namespace imputiq::haplotype {

/// The markers of a window, transposed from variants to haplotypes.
struct WindowHaplotypes {
    std::vector<double> markers_cm;
    HaplotypeMatrix panel;
    /// A sample with any unphased heterozygote is phased anew.
    std::vector<TargetSample> samples;

    explicit WindowHaplotypes(const Window& window);

    /// Swaps the haplotypes of `sample` if they are opposite to those of the previous window at its
    /// last heterozygote there.
    void ligate_sample(const Window& window, std::size_t sample);

    /// Writes each sample's best phasing to `phased` of the window's own markers.
    void store_phase(const Window& window) const;
};

}  // namespace imputiq::haplotype
