#include "apps/impute/impute.hpp"
#include "cli/stage.hpp"

int main(int argc, char** argv) {
    using namespace imputiq;
    impute::ImputeSettings settings;
    Stage stage{"imputiq-impute",
                "Phases genotypes, and imputes the variants of a reference panel.\n"
                "Writes PREFIX.vcf.gz with its index."};
    stage.options
        .add_input("genotypes", settings.genotypes, "VCF, VCF.gz or BCF", Requirement::required)
        .add_input("panel", settings.panel,
                   "phased reference haplotypes; optional with --phase-only")
        .add_input("map", settings.map, "genetic map; without it, 1 cM/Mb")
        .add_input("samples", settings.samples, "list of the samples to use")
        .add_input("sexes", settings.ploidy.sexes,
                   "sample and sex, for haploid samples written as diploid")
        .add_setting("sexes-column", settings.ploidy.sexes_column, "the header of the sex column")
        .add_setting("non-par", settings.ploidy.non_par,
                     "the region where those samples are haploid")
        .add_setting("region", settings.region,
                     "CHROM or CHROM:FIRST-LAST; markers around it are used too")
        .add_setting("seed", settings.seed, "seed of the random numbers")
        .add_setting("phase-only", settings.phase_only,
                     "write the phased genotypes, and impute no variant")
        .add_setting("pass-only", settings.pass_only, "skip records that failed FILTER")
        .add_setting("trust-strand", settings.trust_strand, "always use A/T and C/G SNPs");
    return run_stage(argc, argv, stage,
                     [&](Results& results) { impute::run_imputation(settings, results); });
}
