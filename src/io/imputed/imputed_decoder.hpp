#pragma once

#include <span>

#include "io/imputed/posterior_fields.hpp"
#include "io/vcf/bcf_record.hpp"
#include "io/vcf/vcf_line.hpp"

namespace imputiq {

/// The records of one line's ALT alleles.
using SplitImputed = std::span<DecodedRecord<ImputedRecord>>;

void decode_imputed(const VcfLine& line, std::size_t sample_count, GpScale scale,
                    SplitImputed output);
void decode_imputed(const BcfRecord& record, std::size_t sample_count, GpScale scale,
                    SplitImputed output);

}  // namespace imputiq
