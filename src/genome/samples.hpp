#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace imputiq {

/// Finds samples by name. Names are opaque: they match exactly or not at all.
class SampleIndex {
public:
    static constexpr std::int32_t absent = -1;

    /// Throws on a duplicate name, or on more than limits::max_samples names.
    explicit SampleIndex(std::span<const std::string> names);

    [[nodiscard]] std::int32_t find(const std::string& name) const {
        const auto iterator = indices_.find(name);
        return iterator == indices_.end() ? absent : iterator->second;
    }
    [[nodiscard]] bool contains(const std::string& name) const { return find(name) != absent; }

    /// The index of each of `names`, or `absent`: the `destination` of a SampleSelection.
    [[nodiscard]] std::vector<std::int32_t> find_all(std::span<const std::string> names) const;

private:
    std::unordered_map<std::string, std::int32_t> indices_;
};

/// Those of `names` that are in `index`, or those that are not, in their own order.
std::vector<std::string> select_names_in(std::span<const std::string> names,
                                         const SampleIndex& index);
std::vector<std::string> select_names_not_in(std::span<const std::string> names,
                                             const SampleIndex& index);

}  // namespace imputiq
