#pragma once

#include "genome/site.hpp"

namespace imputiq {

/// The complementary base; any other character is returned unchanged.
char complement_base(char base);

/// Converts the alleles to upper case and trims their shared bases, which can increase `pos`.
/// Returns false for alleles that are not sequence: symbolic, `*`, breakends, I/D codes.
bool normalise_alleles(Site& site);

/// A/T and C/G SNPs, whose strand cannot be determined from their alleles.
bool is_strand_ambiguous(const Site& site);

}  // namespace imputiq
