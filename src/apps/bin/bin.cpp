#include "apps/bin/bin.hpp"

#include <nlohmann/json.hpp>

#include "accuracy/bins.hpp"
#include "io/stream/output_file.hpp"
#include "report/load/binned_variants.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace imputiq::bin {

void run_bin(const BinSettings& settings, Results& results) {
    Counts& variants = results.counts("variants");
    std::int64_t& binned_count = variants["binned"];
    std::int64_t& monomorphic_count = variants["monomorphic"];
    const accuracy::AccuracyBins bins =
        bin_variants(settings.variants, settings.ld,
                     [&](const accuracy::AccuracyBins& partial_bins, const auto& locus) {
                         binned_count = partial_bins.variants().binned_count;
                         monomorphic_count = partial_bins.variants().monomorphic_count;
                         results.progress(locus);
                     });
    const std::int64_t with_ld_count = bins.variants().with_ld_count;
    if (binned_count + monomorphic_count == 0) {
        throw InputError(settings.variants + ": the table has a header and no rows",
                         "Check the run of imputiq-score that wrote it.");
    }
    if (!settings.ld.empty()) {
        results.counts("binned_variants") = {{"in_ld_table", with_ld_count},
                                             {"not_in_ld_table", binned_count - with_ld_count}};
        if (with_ld_count == 0 && binned_count > 0) {
            throw InputError(settings.ld + ": none of its variants is in " + settings.variants,
                             "Run imputiq-ld on the genotypes that were scored.");
        }
        if (with_ld_count < binned_count) {
            results.warn(std::to_string(binned_count - with_ld_count) + " of " +
                         std::to_string(binned_count) +
                         " variants are not in the LD table, and so in no max_r2 bin.");
        }
    }
    results.summary()["maf_source"] = bins.variants().has_truth ? "truth" : "imputed";
    results.summary()["bin_edges"] =
        "0.01 wide, closed on the right; a max_r2 of 0 is in the first";
    std::string table = "by\tlower\tupper\tstatistic\tn\tmean\tsd\n";
    for (const accuracy::BinRow& row : bins.make_rows())
        append_row(table, row.bin_variable, row.lower, row.upper, row.statistic, row.value_count,
                   row.mean, row.sd);
    write_file(results.get_output_path(".bins.tsv"), table);
}

}  // namespace imputiq::bin
