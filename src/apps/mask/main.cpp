#include "apps/mask/mask.hpp"
#include "cli/stage.hpp"
#include "io/stream/input_file.hpp"

int main(int argc, char** argv) {
    using namespace imputiq;
    mask::MaskSettings settings;
    Stage stage{"imputiq-mask",
                "Keeps only an array's sites of sequenced genomes, and erases their phase.\n"
                "Writes PREFIX.vcf.gz with its index."};
    stage.options
        .add_input("genotypes", settings.genotypes, "VCF, VCF.gz or BCF", Requirement::required)
        .add_split_input(
            "array", settings.array,
            "manifest, strand file, .bim, .pvar, BED, UCSC table, VCF, positions or rsIDs; "
            "repeat it for one file a chromosome",
            Requirement::required)
        .add_input("chain", settings.chain,
                   "UCSC chain from the array's genome build to the genotypes'")
        .add_input("samples", settings.samples, "list of the samples to keep")
        .add_setting("region", settings.region, "CHROM or CHROM:FIRST-LAST")
        .add_setting("pass-only", settings.pass_only, "skip records that failed FILTER")
        .add_setting("sites-only", settings.sites_only,
                     "read and write the sites without samples, as a list for --typed")
        .add_setting("min-call-rate", settings.min_call_rate,
                     "drop samples called at a smaller fraction of the array's sites");
    return run_stage(argc, argv, stage, [&](Results& results) {
        if (settings.min_call_rate > 0) {  // Dropping samples takes a second pass.
            reject_pipe(settings.genotypes);
            reject_pipe(settings.samples);
        }
        mask::run_mask(settings, results);
    });
}
