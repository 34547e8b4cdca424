#include "io/results/cohort_selection.hpp"

#include <nlohmann/json.hpp>

#include "genome/samples.hpp"
#include "io/formats/sample_files.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace imputiq {

void record_excluded_samples(Results& results, const std::string& reason,
                             std::span<const std::string> names) {
    if (names.empty()) return;
    results.counts("samples")[reason] = std::ssize(names);
    results.summary()["samples_left_out"][reason] = std::vector(names.begin(), names.end());
}

std::vector<std::string> read_known_samples(const std::string& list_path,
                                            std::span<const std::string> samples,
                                            Results& results) {
    const std::vector<std::string> listed_names = read_sample_list(list_path, samples);
    const auto unknown_names = select_names_not_in(listed_names, SampleIndex(samples));
    if (!unknown_names.empty()) {
        results.summary()["unknown_listed_samples"] = unknown_names;
        results.warn(list_path + " lists samples that the genotypes lack: " +
                     format_examples(unknown_names) + ".");
    }
    return select_names_in(samples, SampleIndex(listed_names));
}

std::vector<std::string> select_listed_samples(std::span<const std::string> samples,
                                               const std::string& list_path, Results& results) {
    if (list_path.empty()) return {samples.begin(), samples.end()};
    std::vector<std::string> listed_names = read_known_samples(list_path, samples, results);
    record_excluded_samples(results, "not_listed",
                            select_names_not_in(samples, SampleIndex(listed_names)));
    return listed_names;
}

void select_cohort(GenotypeReader& reader, const std::string& list_path, Results& results,
                   std::span<const std::string> excluded, const std::string& reason) {
    const auto retained = select_names_not_in(
        select_listed_samples(reader.header().samples, list_path, results), SampleIndex(excluded));
    record_excluded_samples(results, reason, excluded);
    results.counts("samples")["kept"] = std::ssize(retained);
    if (retained.empty()) {
        throw InputError(reader.path() + ": no sample is left", "Relax the sample filters.");
    }
    reader.select_samples(retained);
}

}  // namespace imputiq
