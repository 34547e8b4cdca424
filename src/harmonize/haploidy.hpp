#pragma once

#include <cstdint>
#include <vector>

#include "genome/genotypes.hpp"
#include "genome/interval.hpp"
#include "util/counts.hpp"

namespace imputiq::harmonize {

/// What replaces a phased heterozygous call of a haploid sample. An unphased one becomes missing.
enum class HeterozygotePolicy : std::uint8_t { set_missing, use_first_allele };

/// Which samples are haploid on one chromosome, and where: outside the pseudoautosomal regions.
struct Haploidy {
    Interval span;
    std::vector<Word> samples;

    /// Gives each sample one ploidy inside the span and one outside, as imputers require. Haploid
    /// heterozygotes follow `policy`, and other haploid calls become homozygous; both are counted.
    /// Missing calls of haploid samples are marked haploid too, so that they are written as ".".
    void apply(GenotypeRecord& record, Counts& counts,
               HeterozygotePolicy policy = HeterozygotePolicy::set_missing) const;
};

}  // namespace imputiq::harmonize
