#pragma once

#include <algorithm>
#include <cstdint>

#include "util/limits.hpp"

namespace imputiq {

/// Positions on one chromosome, 1-based and inclusive. The default interval is empty.
struct Interval {
    std::int64_t first = limits::max_position;
    std::int64_t last = 0;

    [[nodiscard]] bool empty() const { return last < first; }
    [[nodiscard]] std::int64_t length() const { return empty() ? 0 : last - first + 1; }
    [[nodiscard]] bool contains(std::int64_t pos) const { return pos >= first && pos <= last; }
    [[nodiscard]] Interval intersect(const Interval& other) const {
        return {std::max(first, other.first), std::min(last, other.last)};
    }
    /// Grows to the smallest interval that also contains `other`.
    void extend(const Interval& other) {
        first = std::min(first, other.first);
        last = std::max(last, other.last);
    }
    void extend(std::int64_t pos) { extend({pos, pos}); }
};

}  // namespace imputiq
