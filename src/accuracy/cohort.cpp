#include "accuracy/cohort.hpp"

#include <utility>

#include "accuracy/jackknife.hpp"
#include "genome/samples.hpp"

namespace imputiq::accuracy {

ScoredCohort::ScoredCohort(std::vector<std::string> sample_names,
                           std::span<const std::vector<std::string>> file_samples)
    : names(std::move(sample_names)), jackknife_groups(assign_jackknife_groups(names)) {
    const SampleIndex index(names);
    for (const auto& samples : file_samples) {
        files.push_back({index.find_all(samples), std::vector<Word>(count_words(names.size())),
                         samples == names});
        for (const std::int32_t sample : files.back().cohort_indices) {
            if (sample >= 0) set_bit(files.back().member_bits, static_cast<std::size_t>(sample));
        }
    }
}

}  // namespace imputiq::accuracy
