#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace imputiq {

/// A fraction for each of `names`, from "0.2,0.8" (in their order) or "B=0.8,A=0.2". The last may
/// be omitted. Throws, naming `option`, unless all are positive and they sum to 1.
std::vector<double> parse_fractions(const std::string& option, std::string_view text,
                                    const std::vector<std::string>& names);

}  // namespace imputiq
