#pragma once

#include <span>
#include <string>
#include <vector>

namespace imputiq {

struct NamedPath {
    std::string name;
    std::string path;
};

/// Splits the values NAME=PATH of `option`. Throws InputError unless the names differ, and can be
/// part of a file name.
std::vector<NamedPath> parse_named_paths(const std::string& option,
                                         std::span<const std::string> values);

}  // namespace imputiq
