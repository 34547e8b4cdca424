#pragma once

#include <string>
#include <string_view>

namespace imputiq::process {

/// The first error line of `log` and its adjacent lines, which often contain the cause.
std::string find_failure_message(std::string_view log);

/// The first number like 5.4 or 2.3.2 after the banner; empty if there is none.
std::string parse_version(const std::string& output, const std::string& banner);

}  // namespace imputiq::process
