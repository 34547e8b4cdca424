#pragma once

#include <string>
#include <string_view>

#include "genome/variant_scores.hpp"
#include "io/table/row_queue.hpp"

namespace imputiq {

inline constexpr std::string_view variants_header =
    "#chrom\tpos\tid\tref\talt\tn\tmaf\timputed_maf\tiqs\tr2\tconcordance\tbeagle_r2\tinfo\t"
    "reported\tminor_count\tallele_count\ter2\n";

void append_variant_row(std::string& output, const VariantScores& scores);

RowQueue<VariantScores> open_variants(const std::string& path);

}  // namespace imputiq
