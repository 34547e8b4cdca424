#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "io/results/results.hpp"

namespace imputiq::process {

struct SupervisorOptions {
    std::vector<std::string> command;
    std::string result_path;  ///< If empty, only the log and the exit status are checked.
    std::string impute2_summary;
    std::string phasing_summary;  ///< With it, a Beagle command that lacks `ne=` gets one.
    std::int64_t site_count = 0;
    std::int64_t sample_count = 0;
    int idle_seconds = 600;
};

/// The program was killed or ran out of memory, so another attempt can succeed.
class InterruptedError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Runs an imputer, and throws with the cause unless it exits successfully with a complete result.
/// Imputers can print an exception and never exit, or exit 0 with part of their sites.
void supervise_imputer(const SupervisorOptions& options, Results& results);

}  // namespace imputiq::process
