#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "io/imputed/imputed_format.hpp"
#include "io/vcf/variant_header.hpp"

namespace imputiq {

/// The flags by which a VCF or BCF file distinguishes genotyped records from imputed ones.
struct TypedFlags {
    std::vector<std::string_view> info_flags;  ///< Minimac4 and PBWT: set on typed records.
    std::vector<std::string_view> filters;     ///< Minimac3: FILTER values of typed records.
    bool uses_imp_flag = false;                ///< Beagle and IMPUTE5: typed records lack IMP.

    /// A header can declare removed INFO fields (vcftools --recode), so IMP is used only if a
    /// record has it.
    static TypedFlags detect(const std::string& path, const ImputedFormat& format,
                             const VariantHeader& header);

    [[nodiscard]] bool is_typed(const auto& record) const {
        return (uses_imp_flag && !record.has_info("IMP")) ||
               std::ranges::any_of(info_flags, [&](auto key) { return record.has_info(key); }) ||
               std::ranges::any_of(filters, [&](auto key) { return record.has_filter(key); });
    }

    /// The bcftools expression that selects the typed records; empty if the file has no flags.
    [[nodiscard]] std::string format_expression() const;
};

}  // namespace imputiq
