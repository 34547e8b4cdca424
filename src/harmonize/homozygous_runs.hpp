#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "genome/genotypes.hpp"

namespace imputiq::harmonize {

/// Diploid calls that carry the minor allele. With two chromosome copies most are heterozygous;
/// with one copy the heterozygous ones are genotyping errors.
struct CarrierCounts {
    std::int64_t heterozygous = 0;
    std::int64_t homozygous = 0;
};

/// Finds haploid samples that are written as diploid, in one pass: each has a run of homozygosity
/// over nearly all of the chromosome.
class HomozygousRuns {
public:
    explicit HomozygousRuns(std::size_t sample_count) : runs_(sample_count) {}

    /// `pos` must not decrease.
    void add(const Genotypes& calls, std::int64_t pos);

    [[nodiscard]] CarrierCounts get_carrier_counts(std::size_t sample) const {
        return runs_[sample].counts;
    }

    [[nodiscard]] std::vector<Word> find_samples() const;

    /// The interval between the heterozygous ends of `samples`; empty if there are no samples.
    [[nodiscard]] Interval find_span(ConstBits samples) const;

private:
    /// The state of Kadane's maximum-sum search over one sample's carrier calls. A run is bounded
    /// by the heterozygous calls on each side.
    struct RunSearchState {
        CarrierCounts counts;
        std::int64_t score = 0;
        std::int64_t first = 0;
        std::int64_t best_score = 0;
        Interval best{0, no_position};
    };

    std::vector<RunSearchState> runs_;
    Interval span_;  ///< Of all sites so far.
};

}  // namespace imputiq::harmonize
