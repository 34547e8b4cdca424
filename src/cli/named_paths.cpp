#include "cli/named_paths.hpp"

#include <algorithm>

#include "util/error.hpp"
#include "util/text.hpp"

namespace imputiq {

std::vector<NamedPath> parse_named_paths(const std::string& option,
                                         std::span<const std::string> values) {
    std::vector<NamedPath> paths;
    for (const std::string& value : values) {
        const std::string name = value.substr(0, value.find('='));
        if (name.empty() || name == value || name.contains('/') ||
            std::ranges::contains(paths, name, &NamedPath::name)) {
            throw InputError(option + " " + quote(value) + " is not NAME=PATH with a new NAME",
                             "Give each array a different name, without a slash.");
        }
        paths.push_back({name, value.substr(name.size() + 1)});
    }
    return paths;
}

}  // namespace imputiq
