#include "genome/samples.hpp"

#include <ranges>

#include "util/error.hpp"
#include "util/limits.hpp"
#include "util/text.hpp"

namespace imputiq {

SampleIndex::SampleIndex(std::span<const std::string> names) {
    if (names.size() > limits::max_samples) {
        throw InputError(std::to_string(names.size()) + " samples are more than the limit of " +
                             std::to_string(limits::max_samples),
                         "Split the cohort with bcftools view -S.");
    }
    indices_.reserve(names.size());
    for (const auto& name : names) {
        if (!indices_.emplace(name, static_cast<std::int32_t>(indices_.size())).second) {
            throw InputError("sample " + quote(name) + " appears twice",
                             "Give each sample its own name (bcftools reheader -s).");
        }
    }
}

std::vector<std::int32_t> SampleIndex::find_all(std::span<const std::string> names) const {
    const auto find_name = [this](const std::string& name) { return find(name); };
    return std::ranges::to<std::vector>(std::views::transform(names, find_name));
}

std::vector<std::string> select_names_in(std::span<const std::string> names,
                                         const SampleIndex& index) {
    const auto is_present = [&](const std::string& name) { return index.contains(name); };
    return std::ranges::to<std::vector>(std::views::filter(names, is_present));
}

std::vector<std::string> select_names_not_in(std::span<const std::string> names,
                                             const SampleIndex& index) {
    const auto is_absent = [&](const std::string& name) { return !index.contains(name); };
    return std::ranges::to<std::vector>(std::views::filter(names, is_absent));
}

}  // namespace imputiq
