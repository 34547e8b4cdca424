#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "util/bits.hpp"

namespace imputiq::accuracy {

/// Maps the samples of one imputed file to the scored samples.
struct FileSamples {
    std::vector<std::int32_t> cohort_indices;  ///< Negative for an excluded sample.
    std::vector<Word> member_bits;             ///< One bit for each scored sample.
    bool equals_cohort = false;                ///< The same samples in the same order.
};

/// The samples that are scored: those in the truth and in any imputed file, in the truth's order.
struct ScoredCohort {
    ScoredCohort() = default;

    /// `file_samples` has the sample names of each imputed file.
    ScoredCohort(std::vector<std::string> sample_names,
                 std::span<const std::vector<std::string>> file_samples);

    std::vector<std::string> names;
    std::vector<std::uint8_t> jackknife_groups;
    std::vector<FileSamples> files;
};

}  // namespace imputiq::accuracy
