#pragma once

#include <string>

#include "io/results/results.hpp"

namespace imputiq::prepare {

/// Writes PREFIX.vcf.gz with the indels left-aligned by `bcftools norm`. By itself, bcftools
/// accepts a truncated file and a wrong genome build, and requires the FASTA's chromosome names.
void left_align(const std::string& genotypes, const std::string& fasta, Results& results);

}  // namespace imputiq::prepare
