#pragma once

#include <cstdint>
#include <string>

#include "genome/genotypes.hpp"
#include "io/stream/site_stream.hpp"

namespace imputiq {

/// Detects from a file's first biallelic records that it omits homozygous-reference calls. Every
/// statistic of such a file is conditioned on the sample being a carrier.
class ReferenceCallCheck {
public:
    void add(const PositionRecords<GenotypeRecord>& position);

    /// Whether further records are ignored.
    [[nodiscard]] bool is_complete() const;

    /// Whether REF/REF is written as `./.`, as in a merge of single-sample variant calls.
    [[nodiscard]] bool has_reference_as_missing() const;

    /// Throws in that case, if DP 0 leaves no call, and, unless `allow_variants_only`, if a single
    /// sample has only the sites at which it is a carrier.
    void validate(const std::string& path, bool allow_variants_only) const;

private:
    struct ReferenceCallCounts {
        std::int64_t reference = 0;
        std::int64_t carrier = 0;
        std::int64_t missing = 0;
    };

    ReferenceCallCounts all_records_;
    ReferenceCallCounts carrier_records_;  ///< Of the records with at least one carrier.
    std::int64_t carrier_record_count_ = 0;
    double expected_reference_count_ = 0;  ///< In those records, by Hardy-Weinberg proportions.
    std::int64_t zero_depth_count_ = 0;
    std::size_t sample_count_ = 0;
    bool has_reference_blocks_ = false;
};

}  // namespace imputiq
