#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "ancestry/models/model.hpp"
#include "ancestry/models/tracts.hpp"

namespace imputiq::ancestry {

/// Counts alleles by called ancestry. Counts are integers, so batch order does not matter.
class AlleleCounter {
public:
    AlleleCounter(std::size_t marker_count, std::size_t ancestry_count);

    void add(const LabeledBatch& samples);

    /// [marker][ancestry]. EM apportions each heterozygote with two distinct ancestries. Its
    /// frequencies include `prior` (same shape, or empty); the result excludes it.
    [[nodiscard]] std::vector<AlleleCounts> counts(const std::vector<AlleleCounts>& prior) const;

private:
    void split_heterozygotes(std::size_t marker, const AlleleCounts* prior,
                             AlleleCounts* split_counts) const;

    std::size_t marker_count_;
    std::size_t ancestry_count_;
    std::vector<std::array<std::uint32_t, 2>> unambiguous_;  // [marker][ancestry][allele]
    std::vector<std::uint32_t> ambiguous_;                   // [marker][distinct ancestry pair]
};

[[nodiscard]] std::vector<AlleleCounts> count_alleles_by_ancestry(
    const std::vector<LabeledBatch>& samples, std::size_t ancestry_count,
    const std::vector<AlleleCounts>& prior);

/// The ALT frequency, with a pseudocount of 0.5 for each allele.
[[nodiscard]] inline float estimate_frequency(const AlleleCounts& counts) {
    return (counts.alt + 0.5F) / (counts.ref + counts.alt + 1);
}

[[nodiscard]] inline AlleleCounts operator+(const AlleleCounts& a, const AlleleCounts& b) {
    return {a.ref + b.ref, a.alt + b.alt};
}

[[nodiscard]] std::vector<AlleleCounts> add_counts(std::vector<AlleleCounts> counts,
                                                   const std::vector<AlleleCounts>& addend);

/// Hudson's Fst between two ancestries, from [marker][ancestry] counts; NaN without data.
[[nodiscard]] double compute_fst(const std::vector<AlleleCounts>& counts,
                                 std::size_t ancestry_count, std::size_t first_ancestry,
                                 std::size_t second_ancestry);

}  // namespace imputiq::ancestry
