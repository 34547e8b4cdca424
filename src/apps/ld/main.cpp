#include "apps/ld/ld.hpp"
#include "cli/stage.hpp"

int main(int argc, char** argv) {
    using namespace imputiq;
    ld::LdSettings settings;
    Stage stage{"imputiq-ld",
                "Finds each untyped variant's largest r2 with any typed variant.\n"
                "Writes PREFIX.ld.tsv.gz with its index."};
    stage.options.add_input("genotypes", settings.genotypes, "VCF, VCF.gz or BCF")
        .add_input("typed", settings.typed,
                   "the masked file; repeat it for holdout rounds, and a site gets the tags of the "
                   "round that masked it")
        .add_setting("array", settings.arrays,
                     "instead of --typed, NAME=FILE for each of several arrays: one pass writes "
                     "each PREFIX.NAME.ld.tsv.gz")
        .add_setting("merge", settings.parts,
                     "only concatenate the tables with these prefixes, in order; repeats")
        .add_setting("window-bp", settings.window_bp, "greatest distance to a tag, on either side")
        .add_input("samples", settings.samples, "list of the samples to use")
        .add_setting("pass-only", settings.pass_only, "skip records that failed FILTER")
        .add_setting("region", settings.region,
                     "CHROM or CHROM:FIRST-LAST; tags may lie outside it");
    return run_stage(argc, argv, stage, [&](Results& results) { ld::run_ld(settings, results); });
}
