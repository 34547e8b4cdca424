#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "cli/options.hpp"
#include "io/results/results.hpp"

namespace imputiq {

struct Stage {
    std::string name;         ///< "imputiq-score", or "imputiq-admix simulate".
    std::string description;  ///< The text at the top of --help.
    OptionParser options;     ///< --out, --threads, --help and --version are added.
};

/// Implements a stage's main: parses the arguments after argv[0], runs `work` on --threads threads,
/// publishes its results, and converts any exception to a message and an exit status.
int run_stage(int argc, char** argv, const Stage& stage, const std::function<void(Results&)>& work);

struct Subcommand {
    std::string name;
    std::string description;
    std::function<int(int argc, char** argv)> main;  ///< Gets the subcommand as its argv[0].
};

int run_subcommand(int argc, char** argv, const std::string& program,
                   const std::vector<Subcommand>& subcommands);

}  // namespace imputiq
