#pragma once

#include <cstdint>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#include "genome/sample_selection.hpp"
#include "genome/samples.hpp"

namespace imputiq {

/// A subset of a file's samples, with their names.
class SampleSubset {
public:
    /// `members` are ascending indices into `all_names`.
    SampleSubset(std::span<const std::string> all_names, std::span<const std::size_t> members)
        : names_(std::from_range, members | std::views::transform([all_names](std::size_t member) {
                                      return all_names[member];
                                  })),
          selection_(SampleIndex(names_).find_all(all_names)) {}

    [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

    [[nodiscard]] GenotypeRecord apply(GenotypeRecord record) const {
        if (names_.size() < record.calls.size()) record.calls = selection_.apply(record.calls);
        return record;
    }

    /// The index of `member` within the subset.
    [[nodiscard]] std::size_t get_index(std::size_t member) const {
        return static_cast<std::size_t>(selection_.destination(member));
    }

private:
    std::vector<std::string> names_;
    Selection selection_;
};

}  // namespace imputiq
