#pragma once

#include <cstddef>
#include <string_view>

#include "genome/genotypes.hpp"
#include "io/vcf/bcf_record.hpp"

namespace imputiq {

/// One sample's GT as allele indices, where 0 is REF.
struct AlleleCall {
    std::size_t first = 0;
    std::size_t second = 0;
    bool missing = false;  ///< Also set for a half call.
    bool haploid = false;
    bool phased = false;
    bool is_half_alt = false;  ///< A half call whose one allele is an ALT.

    /// The call at the biallelic variant of `allele` against all others.
    [[nodiscard]] Call to_biallelic_call(std::size_t allele) const {
        return {first == allele, second == allele, missing, haploid, !phased};
    }
};

/// Both throw on a call that is malformed, polyploid, or names an allele that the record lacks.
AlleleCall parse_allele_call(std::string_view text, std::size_t allele_count);
AlleleCall read_allele_call(const BcfField& field, std::size_t sample, std::size_t allele_count);

}  // namespace imputiq
