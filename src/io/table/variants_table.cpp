#include "io/table/variants_table.hpp"

#include "io/table/site_table.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace imputiq {

void append_variant_row(std::string& output, const VariantScores& scores) {
    append_site(output, scores.site);
    output += '\t';
    append_integer(output, scores.n);
    for (const double value :
         {scores.maf, scores.imputed_maf, scores.iqs, scores.r2, scores.concordance,
          scores.beagle_r2, scores.info, scores.reported}) {
        output += '\t';
        append_number(output, value);
    }
    append_allele_count(output, scores.minor);
    output += '\t';
    append_number(output, scores.er2);
    output += '\n';
}

RowQueue<VariantScores> open_variants(const std::string& path) {
    const SiteColumns columns{{"maf", "imputed_maf", "iqs", "r2", "concordance", "beagle_r2",
                               "info", "reported", "er2", "n", "minor_count", "allele_count"},
                              7};
    return SiteTable(path, columns).read_rows<VariantScores>([](SiteRow&& row) {
        const auto [maf, imputed_maf, iqs, r2, concordance, beagle_r2, info, reported, er2, n,
                    minor_count, allele_total] = row.numbers;
        if (maf < 0 || maf > 0.5 || imputed_maf < 0 || imputed_maf > 0.5) {
            throw InputError(row.site.format_locus() + ": the MAF is not between 0 and 0.5 (maf " +
                                 format_number(maf) + ", imputed_maf " +
                                 format_number(imputed_maf) + ")",
                             "Give the table as imputiq-score wrote it.");
        }
        return VariantScores{std::move(row.site),
                             to_count(n),
                             maf,
                             imputed_maf,
                             iqs,
                             r2,
                             concordance,
                             beagle_r2,
                             info,
                             reported,
                             er2,
                             {to_count(minor_count), to_count(allele_total)}};
    });
}

}  // namespace imputiq
