#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "genome/genotypes.hpp"

namespace imputiq::harmonize {

/// The interval of the haploid samples' haploid calls, in the coordinates that were passed to
/// `add`.
struct HaploidSpan : Interval {
    bool is_diploid_before = false;
    bool is_diploid_after = false;
};

/// Finds the samples and the interval that have haploid calls, without assuming a genome.
class HaploidCalls {
public:
    /// `has_pars`: the chromosome's ends may be pseudoautosomal, and so diploid in those samples.
    HaploidCalls(std::size_t sample_count, bool has_pars)
        : has_pars_(has_pars), samples_(sample_count) {}

    /// `pos` is a position or a marker index, and must not decrease.
    void add(const Genotypes& calls, std::int64_t pos);

    /// Samples most of whose calls are haploid; with PARs also those with a run of such calls.
    [[nodiscard]] std::vector<Word> find_samples() const;

    /// The median over those samples, so that one sample's deletion in a PAR does not move the
    /// boundary. Empty if there are no such samples.
    [[nodiscard]] std::optional<HaploidSpan> find_span() const;

private:
    struct SamplePloidyCounts {
        std::int64_t haploid = 0;
        std::int64_t missing = 0;
        std::int64_t first = 0;
        std::int64_t last = 0;
        std::int64_t diploid_at_first = 0;
        std::int64_t diploid_at_last = 0;
    };

    [[nodiscard]] std::int64_t count_diploid_calls(const SamplePloidyCounts& sample) const {
        return site_count_ - sample.haploid - sample.missing;
    }

    bool has_pars_;
    std::vector<SamplePloidyCounts> samples_;
    std::int64_t site_count_ = 0;
};

}  // namespace imputiq::harmonize
