#pragma once

#include "io/stream/chromosome_cursor.hpp"
#include "io/vcf/genotype_reader.hpp"

namespace imputiq {

using GenotypeCursor = ChromosomeCursor<GenotypeReader>;

}  // namespace imputiq
