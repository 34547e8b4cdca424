#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "ancestry/models/model.hpp"

namespace imputiq::ancestry {

/// LAMP (Sankararaman et al. 2008): assigns each sample one ancestry pair per window, with windows
/// short enough that changes are rare, then takes a majority vote over overlapping windows.
class Lamp {
public:
    /// LAMP-ANC, from [marker][ancestry] allele counts.
    Lamp(const std::vector<double>& cm, const Admixture& admixture,
         const std::vector<AlleleCounts>& counts);

    /// Estimates each window's frequencies by clustering `samples`. Ancestries are labeled so that
    /// their sizes have the same rank order as `admixture.fractions`.
    Lamp(const std::vector<double>& cm, const Admixture& admixture,
         const std::vector<SampleBatch>& samples);

    [[nodiscard]] std::vector<Tracts> infer_ancestry(const SampleBatch& batch,
                                                     const Admixture& admixture) const;

private:
    struct LampWindow {
        std::size_t begin = 0;
        std::size_t end = 0;
        std::vector<AlleleCounts> counts;
    };
    struct LampSweep;

    void build_windows(const std::vector<double>& cm, const Admixture& admixture, double changes);
    [[nodiscard]] LampSweep run_sweep(std::size_t seed_window,
                                      const std::vector<SampleBatch>& samples) const;
    void relabel_by_rank(const std::vector<double>& sizes, const std::vector<double>& fractions);

    std::size_t ancestry_count_;
    std::vector<std::uint32_t> segment_ends_;
    std::vector<LampWindow> windows_;  // one centred on each segment
};

}  // namespace imputiq::ancestry
