#pragma once

#include <algorithm>
#include <cstddef>
#include <ranges>

namespace imputiq {

/// The index of the first element equal to `value`, or the size of `range` if there is none.
std::size_t find_index(const std::ranges::random_access_range auto& range, const auto& value) {
    return static_cast<std::size_t>(std::ranges::find(range, value) - std::ranges::begin(range));
}

}  // namespace imputiq
