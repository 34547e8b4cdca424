#include <algorithm>

#include "apps/prepare/beagle3.hpp"
#include "apps/prepare/describe.hpp"
#include "apps/prepare/estimate.hpp"
#include "apps/prepare/imputability.hpp"
#include "apps/prepare/left_align.hpp"
#include "apps/prepare/maps.hpp"
#include "apps/prepare/panel.hpp"
#include "apps/prepare/programs.hpp"
#include "apps/prepare/rounds.hpp"
#include "apps/prepare/study/chunk_extraction.hpp"
#include "apps/prepare/study/steps.hpp"
#include "apps/prepare/targets.hpp"
#include "apps/prepare/truth.hpp"
#include "cli/stage.hpp"
#include "io/stream/input_file.hpp"
#include "process/supervisor.hpp"

namespace imputiq::prepare {
namespace {

int run_study_command(int argc, char** argv, Stage stage) {
    StudyOptions options;
    StepOptions step;
    stage.options.add_input("genotypes", options.genotypes, "the cohort; repeats")
        .add_input("panel", options.panel, "the reference panel; repeats")
        .add_input("map", options.map, "genetic map; without it, 1 cM/Mb")
        .add_input("samples", options.samples, "the samples to use")
        .add_input("groups", options.groups, "sample and group, to balance the folds")
        .add_setting("groups-column", options.groups_column,
                     "heading or number of the groups' column")
        .add_input("sexes", options.ploidy.sexes,
                   "sample and sex, for haploid calls written as diploid")
        .add_setting("sexes-column", options.ploidy.sexes_column,
                     "heading or number of the sex column")
        .add_setting("design", options.design, "panel, folds, loo, self, or none",
                     Requirement::required)
        .add_setting("region", options.region, "CHROM or CHROM:FIRST-LAST")
        .add_setting("non-par", options.ploidy.non_par, "the region where one sex is haploid")
        .add_setting("folds", options.folds, "number of folds")
        .add_setting("seed", options.seed, "seed for the assignment to folds")
        .add_setting("chunk-size", options.chunk_size, "the longest chunk, in bases")
        .add_setting("buffer", options.buffer, "bases on each side of a chunk")
        .add_setting("chunk-files", options.chunk_files,
                     "write the chunks, which `chunks` can do instead")
        .add_setting("site-list", options.site_list,
                     "also write the cohort's sites alone, for imputiq-mask --sites-only")
        .add_setting("batch-contigs", options.batch_contigs,
                     "let small scaffolds share a chunk's files")
        .add_setting("sample-windows", options.sample_windows,
                     "plan only this many chunks, sampled by --seed, and write none")
        .add_setting("min-call-rate", options.min_call_rate, "drop samples with a lower call rate")
        .add_setting("min-gq", options.min_gq, "set calls of lower GQ to missing")
        .add_setting("min-dp", options.min_dp, "set calls of lower DP to missing")
        .add_setting("pass-only", options.pass_only, "drop sites that failed a FILTER")
        .add_setting("keep-phase", options.keep_phase, "use the cohort's phase in its panels")
        .add_setting("phase-panel", options.phase_panel, "the panel is still to be phased")
        .add_setting("trust-strand", options.trust_strand, "always keep A/T and C/G SNPs")
        .add_setting("provisional-ref", options.provisional_ref,
                     "REF is provisional, so indels can swap")
        .add_setting("step", step.step,
                     "to scatter by chromosome: index, split, scan, assign, write or merge")
        .add_setting("genotypes-index", step.cohort_indexes,
                     "for split: the --out of index for a cohort file; repeats")
        .add_setting("panel-index", step.panel_indexes, "likewise for a panel file")
        .add_setting("layout", step.layout, "for later steps: the --out of split")
        .add_setting("part", step.part, "for scan and write: a part in the summary of split")
        .add_setting("decisions", step.decisions, "for write and merge: the --out of assign")
        .add_setting("part-result", step.part_results,
                     "for assign and merge: the --out of scan or write; repeats, in order");
    return run_stage(argc, argv, stage, [&](Results& results) {
        std::ranges::for_each(options.genotypes, reject_pipe);
        std::ranges::for_each(options.panel, reject_pipe);
        step.step.empty() ? prepare_study(options, results)
                          : run_study_step(step, options, results);
    });
}

int run_chunks_command(int argc, char** argv, Stage stage) {
    ChunkExtractionOptions options;
    stage.options
        .add_setting("study", options.study, "the prefix that `study` wrote", Requirement::required)
        .add_setting("chunk", options.chunks, "a chunk or batch of its plan; repeats",
                     Requirement::required)
        .add_input("panel", options.panel, "its panel, or with --keep-phase its genotypes; repeats")
        .add_input("map", options.map, "its genetic map");
    return run_stage(argc, argv, stage, [&](Results& results) {
        std::ranges::for_each(options.panel, reject_pipe);
        extract_chunks(options, results);
    });
}

int run_rounds_command(int argc, char** argv, Stage stage) {
    RoundsOptions options;
    stage.options
        .add_input("typed", options.typed, "the cohort at its typed sites", Requirement::required)
        .add_setting("rounds", options.round_count, "number of rounds")
        .add_setting("upload", options.upload, "also write each round by chromosome")
        .add_input("returned", options.returned, "a file imputed from an earlier upload; repeats")
        .add_setting("returned-round", options.returned_rounds, "the round of each --returned")
        .add_setting("region", options.region, "the region to score, which must have been uploaded")
        .add_input("sample-file", options.sample_file, "as for imputiq-score")
        .add_input("markers", options.markers, "as for imputiq-score")
        .add_setting("chrom", options.chrom, "as for imputiq-score")
        .add_input("name-map", options.name_map, "as for imputiq-score");
    return run_stage(argc, argv, stage,
                     [&](Results& results) { write_holdout_rounds(options, results); });
}

int run_targets_command(int argc, char** argv, Stage stage) {
    std::vector<std::string> typed;
    std::string study;
    stage.options
        .add_input("typed", typed, "the masked cohort; repeats for rounds", Requirement::required)
        .add_setting("study", study, "the prefix that `study` wrote", Requirement::required);
    return run_stage(argc, argv, stage,
                     [&](Results& results) { prepare_targets(typed, study, results); });
}

int run_maps_command(int argc, char** argv, Stage stage) {
    std::vector<std::string> maps;
    bool drop_non_monotonic = false;
    stage.options.add_input("map", maps, "a genetic map; repeats", Requirement::required)
        .add_setting("drop-falling", drop_non_monotonic, "drop rows whose cM decreases");
    return run_stage(argc, argv, stage,
                     [&](Results& results) { join_maps(maps, drop_non_monotonic, results); });
}

int run_left_align_command(int argc, char** argv, Stage stage) {
    std::string genotypes;
    std::string fasta;
    stage.options.add_input("genotypes", genotypes, "a cohort or panel", Requirement::required)
        .add_input("fasta", fasta, "the reference genome, plain or from bgzip",
                   Requirement::required);
    return run_stage(argc, argv, stage, [&](Results& results) {
        reject_pipe(genotypes);
        reject_pipe(fasta);
        left_align(genotypes, fasta, results);
    });
}

int run_panel_command(int argc, char** argv, Stage stage) {
    std::string panel;
    HapSidecars sidecars;
    stage.options
        .add_input("panel", panel, "an msav, M3VCF or IMPUTE .hap file", Requirement::required)
        .add_input("legend", sidecars.legend, "the .legend of a .hap file")
        .add_input("sample-file", sidecars.sample_file, "the .sample of a .hap file")
        .add_setting("chrom", sidecars.chrom,
                     "the chromosome of a .hap file, if its name and IDs give none");
    return run_stage(argc, argv, stage,
                     [&](Results& results) { convert_panel(panel, sidecars, results); });
}

int run_truth_command(int argc, char** argv, Stage stage) {
    TruthMergeOptions options;
    harmonize::TruthOptions& filters = options.filters;
    stage.options
        .add_input("truth", options.truth, "VCF, BCF or gVCF; repeats", Requirement::required)
        .add_input("imputed", options.imputed,
                   "a file whose sites are looked up in reference blocks; repeats",
                   Requirement::required)
        .add_input("markers", options.sidecars.markers, "as for imputiq-score")
        .add_setting("chrom", options.sidecars.chrom, "as for imputiq-score")
        .add_setting("region", options.region, "CHROM or CHROM:FIRST-LAST")
        .add_setting("pass-only", filters.pass_only, "drop records that failed a FILTER")
        .add_setting("min-gq", filters.min_gq, "set calls of lower GQ to missing")
        .add_setting("min-dp", filters.min_dp, "set calls of lower DP to missing")
        .add_setting("absent-is-reference", filters.absent_is_reference, "as for imputiq-score");
    return run_stage(argc, argv, stage, [&](Results& results) { merge_truth(options, results); });
}

int run_beagle3_command(int argc, char** argv, Stage stage) {
    std::string genotypes;
    stage.options.add_input("genotypes", genotypes, "a panel or target", Requirement::required);
    return run_stage(argc, argv, stage,
                     [&](Results& results) { write_beagle3(genotypes, results); });
}

int run_programs_command(int argc, char** argv, Stage stage) {
    ProgramOptions options;
    stage.options.add_setting("imputer", options.imputers, "an imputer that will be run; repeats")
        .add_input("impute2", options.impute2, "the IMPUTE2 program")
        .add_input("beagle3", options.beagle3, "the BEAGLE 3 jar");
    return run_stage(argc, argv, stage,
                     [&](Results& results) { check_programs(options, results); });
}

int run_watch_command(int argc, char** argv, Stage stage) {
    process::SupervisorOptions options;
    char** const separator = std::find(argv, argv + argc, std::string_view("--"));
    if (separator != argv + argc) options.command.assign(separator + 1, argv + argc);
    stage.options.add_setting("result", options.result_path, "the genotypes that it must write")
        .add_setting("sites", options.site_count, "the minimum site count of --result")
        .add_setting("people", options.sample_count, "the sample count of --result")
        .add_setting("impute2-summary", options.impute2_summary, "IMPUTE2's _summary file")
        .add_input("phasing-summary", options.phasing_summary,
                   "summary of the target's phasing, to choose Beagle's ne")
        .add_setting("idle-seconds", options.idle_seconds, "timeout without CPU use or output");

    // Workflow engines retry a task that ends as if it had been killed.
    constexpr int exit_killed = 137;
    bool is_interrupted = false;
    const int status =
        run_stage(static_cast<int>(separator - argv), argv, stage, [&](Results& results) {
            try {
                process::supervise_imputer(options, results);
            } catch (const process::InterruptedError&) {
                is_interrupted = true;
                throw;
            }
        });
    return is_interrupted ? exit_killed : status;
}

int run_describe_command(int argc, char** argv, Stage stage) {
    std::string labels;
    std::vector<std::string> summaries;
    stage.options
        .add_setting("labels", labels, "a JSON object to start from", Requirement::required)
        .add_input("summary", summaries, "the summary of one of the run's tasks; repeats");
    return run_stage(argc, argv, stage,
                     [&](Results& results) { describe_run(labels, summaries, results); });
}

int run_imputability_command(int argc, char** argv, Stage stage) {
    std::vector<std::string> runs;
    stage.options.add_setting("run", runs,
                              "NAME=PREFIX: an array, and the --out of its imputiq-score; repeats",
                              Requirement::required);
    return run_stage(argc, argv, stage,
                     [&](Results& results) { write_imputability(runs, results); });
}

int run_estimate_command(int argc, char** argv, Stage stage) {
    EstimateOptions options;
    stage.options
        .add_input("plan", options.plan, "the .plan.json of `study`", Requirement::required)
        .add_input("typed", options.typed, "the masked cohort; repeats for arrays",
                   Requirement::required)
        .add_setting("imputer", options.imputers, "an imputer that writes files; repeats")
        .add_setting("evaluate", options.evaluate, "imputiq-evaluate runs too")
        .add_setting("phase-targets", options.phase_targets, "Beagle phases the targets")
        .add_setting("panel-phaser", options.panel_phaser,
                     "beagle or builtin, if panels are phased")
        .add_setting("publish-dosages", options.publish_dosages, "the imputed files are published")
        .add_setting("indexed-files", options.indexed_file_count,
                     "how many files went through `study --step index`")
        .add_setting("rounds", options.round_count, "number of holdout rounds");
    return run_stage(argc, argv, stage,
                     [&](Results& results) { estimate_costs(options, results); });
}

Subcommand make_subcommand(const std::string& name, const std::string& description,
                           int (*main)(int, char**, Stage)) {
    return {name, description, [=](int argc, char** argv) {
                return main(argc, argv, {"imputiq-prepare " + name, description});
            }};
}

std::vector<Subcommand> list_subcommands() {
    return {
        make_subcommand("programs", "Checks the imputers' presence and versions.",
                        run_programs_command),
        make_subcommand("maps", "Joins the genetic maps of several chromosomes.", run_maps_command),
        make_subcommand("panel", "Converts an msav, M3VCF or IMPUTE panel to VCF.",
                        run_panel_command),
        make_subcommand("truth", "Merges gVCFs, or true genotypes that are split by sample.",
                        run_truth_command),
        make_subcommand("left-align", "Left-aligns indels, with bcftools.", run_left_align_command),
        make_subcommand("study", "Checks cohort and panel, assigns folds, and writes chunks.",
                        run_study_command),
        make_subcommand("chunks", "Writes some of the chunks that a study planned.",
                        run_chunks_command),
        make_subcommand("rounds", "Masks the typed sites in rounds, for the holdout design.",
                        run_rounds_command),
        make_subcommand("targets", "Splits a masked cohort by chunk and fold.",
                        run_targets_command),
        make_subcommand("beagle3", "Writes genotypes as BEAGLE 3 reads them.", run_beagle3_command),
        make_subcommand("watch", "Runs the command after --, and checks its result.",
                        run_watch_command),
        make_subcommand("imputability",
                        "Joins the scores of several arrays, for bcftools annotate.",
                        run_imputability_command),
        make_subcommand("estimate", "Estimates what the pipeline would cost for a study.",
                        run_estimate_command),
        make_subcommand("describe", "Collects a run's metadata, for the report.",
                        run_describe_command),
    };
}

}  // namespace
}  // namespace imputiq::prepare

int main(int argc, char** argv) {
    return imputiq::run_subcommand(argc, argv, "imputiq-prepare",
                                   imputiq::prepare::list_subcommands());
}
