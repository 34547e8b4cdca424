#pragma once

#include <span>
#include <vector>

#include "genome/genotypes.hpp"
#include "io/vcf/bcf_record.hpp"
#include "io/vcf/vcf_line.hpp"

namespace imputiq {

/// Thresholds and options that set or clear the missing flag. A call without GQ or DP is retained.
struct CallQuality {
    double min_gq = 0;
    double min_dp = 0;
    bool is_panel = false;              ///< See GenotypeOptions.
    bool missing_is_reference = false;  ///< Likewise.
};

/// The records of one line's ALT alleles, with `calls` already sized.
using SplitGenotypes = std::span<DecodedRecord<GenotypeRecord>>;

/// Both return the samples whose calls became missing because their depth is 0. The depth is
/// the lesser of DP and MIN_DP, which gVCF blocks have.
std::vector<std::size_t> decode_genotypes(const VcfLine& line, const CallQuality& quality,
                                          SplitGenotypes output);
std::vector<std::size_t> decode_genotypes(const BcfRecord& record, const CallQuality& quality,
                                          SplitGenotypes output);

}  // namespace imputiq
