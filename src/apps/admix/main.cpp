#include "apps/admix/evaluate.hpp"
#include "apps/admix/simulate.hpp"
#include "cli/stage.hpp"
#include "io/stream/input_file.hpp"

namespace {

using namespace imputiq;

constexpr const char* simulate_purpose =
    "Simulates admixed genomes and their true ancestry from phased haplotypes.";
constexpr const char* evaluate_purpose =
    "Scores any tool's local ancestry calls against the truth.";

int simulate_main(int argc, char** argv) {
    ancestry::simulation::SimulateSettings settings;
    Stage stage{"imputiq-admix simulate", simulate_purpose};
    stage.options
        .add_input("haplotypes", settings.haplotypes, "phased VCF or BCF", Requirement::required)
        .add_input("populations", settings.populations, "a sample and its population on each line",
                   Requirement::required)
        .add_setting("populations-column", settings.populations_column,
                     "heading or number of the column of --populations that holds the labels")
        .add_input("map", settings.map, "genetic map; without one, 1 cM/Mb")
        .add_setting("drop-falling-map", settings.drop_non_monotonic_map,
                     "drop non-monotonic rows of the map")
        .add_setting("mix", settings.mix, "the sources and their fractions, as A=0.8,B=0.2")
        .add_setting("generations", settings.generations, "generations of random mating")
        .add_setting("people", settings.sample_count, "number of admixed samples to simulate")
        .add_setting("erase-phase", settings.erase_phase, "write them unphased")
        .add_setting("region", settings.region, "use only CHROM or CHROM:FIRST-LAST")
        .add_setting(
            "like", settings.template_prefix,
            "prefix of an imputiq-switch run, from which the five options above and the sites "
            "are taken")
        .add_setting("pass-only", settings.pass_only, "skip records that failed FILTER")
        .add_setting("population-size", settings.population_size,
                     "individuals in each earlier generation")
        .add_setting("founder-fraction", settings.founder_fraction,
                     "fraction of each source used as founders; the rest is the panel")
        .add_setting("seed", settings.seed, "seed of the random numbers");
    return run_stage(argc, argv, stage, [&](Results& results) {
        reject_pipe(settings.haplotypes);
        admix::run_simulate(settings, results);
    });
}

int evaluate_main(int argc, char** argv) {
    admix::EvaluateSettings settings;
    Stage stage{"imputiq-admix evaluate", evaluate_purpose};
    stage.options
        .add_input("calls", settings.calls, ".msp.tsv, or a VCF with AN1 and AN2",
                   Requirement::required)
        .add_input("truth", settings.truth, "the .truth.tsv of a simulation", Requirement::required)
        .add_input("sites", settings.sites, "its .sites.tsv; every site is scored",
                   Requirement::required)
        .add_input("crossovers", settings.crossovers,
                   "its .crossovers.tsv, to score recombinations")
        .add_input("recombinations", settings.recombinations,
                   "the .recombinations.tsv of the calls; without it, breakpoints are scored")
        .add_setting("tolerance-cm", settings.tolerance_cm,
                     "maximum distance between a sample's called and true event")
        .add_setting("seed", settings.seed, "seed of the null model");
    return run_stage(argc, argv, stage,
                     [&](Results& results) { admix::run_evaluate(settings, results); });
}

}  // namespace

int main(int argc, char** argv) {
    return run_subcommand(argc, argv, "imputiq-admix",
                          {{"simulate", simulate_purpose, simulate_main},
                           {"evaluate", evaluate_purpose, evaluate_main}});
}
