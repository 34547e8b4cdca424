#pragma once

#include <string>

#include "io/results/results.hpp"

namespace imputiq::prepare {

/// Writes genotypes in BEAGLE 3 format: PREFIX.bgl and PREFIX.markers. That program joins its files
/// by marker name and supports only diploids, so names consist of position and alleles, and a
/// haploid call is written as homozygous.
void write_beagle3(const std::string& genotypes, Results& results);

}  // namespace imputiq::prepare
