#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace imputiq {

/// Chromosome lengths by get_chromosome_key, where a file's header states them.
using ContigLengths = std::map<std::string, std::int64_t>;

/// The build that a header line declares (`##reference`, a contig's `assembly`,
/// `#%genome-version`, or "build 37" in a comment), as written. Empty if it declares none.
std::string parse_declared_build(std::string_view header_line);

/// The standard name of the build that has these contig lengths, else of `declared_build`.
/// Empty if neither is known. Only human builds are known; no result depends on that.
std::string_view identify_build(const ContigLengths& lengths, std::string_view declared_build);

}  // namespace imputiq
