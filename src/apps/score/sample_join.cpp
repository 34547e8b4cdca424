#include "apps/score/sample_join.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "genome/samples.hpp"
#include "io/formats/sample_files.hpp"
#include "io/results/cohort_selection.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace imputiq::score {
namespace {

std::vector<std::string> get_distinct_names(const std::vector<std::vector<std::string>>& files) {
    std::vector<std::string> names;
    std::unordered_set<std::string_view> visited_names;
    for (const auto& file : files) {
        std::ranges::copy_if(file, std::back_inserter(names), [&](const std::string& name) {
            return visited_names.insert(name).second;
        });
    }
    return names;
}

void rename_samples(const std::string& path, std::vector<std::vector<std::string>>& files) {
    std::unordered_map<std::string, std::string> new_names;
    for (auto& [sample, label] : read_sample_labels(path, get_distinct_names(files))) {
        new_names.emplace(std::move(sample), std::move(label));
    }
    for (auto& file : files) {
        for (std::string& name : file) {
            if (const auto match = new_names.find(name); match != new_names.end())
                name = match->second;
        }
        run_with_error_location(path, [&] { return SampleIndex(file); });
    }
}

}  // namespace

accuracy::ScoredCohort join_samples(const ScoreSettings& settings,
                                    std::span<const std::string> truth,
                                    std::vector<std::vector<std::string>> imputed,
                                    Results& results) {
    if (!settings.name_map.empty()) rename_samples(settings.name_map, imputed);
    std::vector<std::string> shared_samples = get_distinct_names(imputed);
    if (imputed.empty()) {
        shared_samples.assign(truth.begin(), truth.end());
    } else if (!truth.empty()) {
        const std::vector<std::string> all_imputed = std::move(shared_samples);
        const SampleIndex index(all_imputed);
        shared_samples = select_names_in(truth, index);
        record_excluded_samples(results, "not_imputed", select_names_not_in(truth, index));
        record_excluded_samples(results, "not_in_truth",
                                select_names_not_in(all_imputed, SampleIndex(truth)));
        if (shared_samples.empty()) {
            throw InputError(
                settings.imputed.front() + " and " + settings.truth +
                    " share no sample (imputed: " + format_examples(all_imputed) +
                    "; truth: " + format_examples(truth) + ")",
                "Give --name-map, with an imputed name and its true name on each line.");
        }
    }
    accuracy::ScoredCohort cohort(select_listed_samples(shared_samples, settings.samples, results),
                                  imputed);
    results.counts("samples")["scored"] = std::ssize(cohort.names);
    return cohort;
}

}  // namespace imputiq::score
