#pragma once

#include "io/vcf/bcf_record.hpp"
#include "io/vcf/variant_header.hpp"
#include "io/vcf/vcf_line.hpp"

namespace imputiq {

/// Calls `action` with the record as a BcfRecord or a VcfLine.
auto visit_variant_record(std::string_view bytes, const VariantHeader& header, auto&& action) {
    return header.framing == Framing::bcf ? action(BcfRecord(bytes, header))
                                          : action(VcfLine(bytes));
}

}  // namespace imputiq
