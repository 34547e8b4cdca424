#include "apps/bin/bin.hpp"
#include "cli/stage.hpp"

int main(int argc, char** argv) {
    using namespace imputiq;
    bin::BinSettings settings;
    Stage stage{"imputiq-bin",
                "Gives the count, mean and SD of every statistic in bins of MAF and of max r2.\n"
                "Writes PREFIX.bins.tsv."};
    stage.options
        .add_input("variants", settings.variants, "table from imputiq-score", Requirement::required)
        .add_input("ld", settings.ld, "table from imputiq-ld");
    return run_stage(argc, argv, stage, [&](Results& results) {
        results.validate_destination(".bins.tsv");
        bin::run_bin(settings, results);
    });
}
