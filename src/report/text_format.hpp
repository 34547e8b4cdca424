#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "genome/frequency.hpp"

namespace imputiq::report {

inline constexpr std::array<std::string_view, maf_class_count> maf_class_labels{
    "rare", "low-frequency", "common"};

/// "12,345".
std::string format_integer(std::int64_t count);

/// "1 sample", "2 samples".
std::string format_count(std::int64_t count, std::string_view noun);

/// "93%", with one decimal place within a percentage point of 0 or 100.
std::string format_percent(double fraction);

/// "0.93", or "0.998" for a `score` above 0.99.
std::string format_score(double score);

/// "0.812 (0.790 to 0.834)".
std::string format_with_interval(double value, double lower, double upper);

/// "a", "a and b", "a, b and c".
std::string format_list(const std::vector<std::string>& items);

/// Like `format_list`, but truncated: "a, b, c, d and 7 more".
std::string format_truncated_list(std::vector<std::string> items);

std::string capitalize(std::string_view text);

}  // namespace imputiq::report
