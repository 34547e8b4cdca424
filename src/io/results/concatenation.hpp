#pragma once

#include <span>
#include <string>

#include "io/results/results.hpp"
#include "io/stream/output_file.hpp"

namespace imputiq {

/// Writes the result `suffix` from the files with that suffix under `prefixes`, with the header of
/// the first. A header is the first line and the lines that start with '#'.
void concatenate_files(std::span<const std::string> prefixes, const std::string& suffix,
                       IndexKind index, Results& results);

}  // namespace imputiq
