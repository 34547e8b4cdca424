#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace imputiq {

/// The number of sites or samples in each named class.
using Counts = std::map<std::string, std::int64_t>;

inline std::int64_t get_count(const Counts& counts, const std::string& name) {
    const auto iterator = counts.find(name);
    return iterator == counts.end() ? 0 : iterator->second;
}

inline std::int64_t sum_counts(const Counts& counts) {
    std::int64_t total = 0;
    for (const auto& entry : counts) total += entry.second;
    return total;
}

inline void add_counts(Counts& sums, const Counts& addends) {
    for (const auto& [name, count] : addends) sums[name] += count;
}

/// Adds `addends[i]` to `sums[i]` for each i.
void add_elementwise(auto& sums, const auto& addends) {
    for (std::size_t index = 0; index < addends.size(); ++index) sums[index] += addends[index];
}

}  // namespace imputiq
