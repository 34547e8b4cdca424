#pragma once

#include <span>
#include <string>
#include <vector>

namespace imputiq {

struct SampleLabel {
    std::string sample;
    std::string label;
};

/// Reads a list of samples, in its order and without duplicates. It may have a title, a header and
/// more columns (PLINK's FID IID); `known_samples` identifies the column of names. Throws if it has
/// none of `known_samples`; other unknown names are returned, for the caller to validate.
std::vector<std::string> read_sample_list(const std::string& path,
                                          std::span<const std::string> known_samples);

/// Likewise for a sample and its label on each line. The label is the column after the names.
/// Rows without one are dropped.
std::vector<SampleLabel> read_sample_labels(const std::string& path,
                                            std::span<const std::string> known_samples);

/// The same for labels that name groups or populations. The header or the values identify the
/// column. It rejects labels that leave the groups unclear: "NA", and two that differ only in
/// letter case. `column` is a heading or a 1-based column number; `option` is the option that sets
/// it, for error messages.
std::vector<SampleLabel> read_group_labels(const std::string& path,
                                           std::span<const std::string> known_samples,
                                           const std::string& column = "",
                                           const std::string& option = "--groups-column");

enum class Sex { unknown, male, female };

struct SampleSex {
    std::string sample;
    Sex sex = Sex::unknown;
};

/// The sex of each of `known_samples` that the file lists. `column` is the value of --sexes-column.
std::vector<SampleSex> read_sample_sexes(const std::string& path,
                                         std::span<const std::string> known_samples,
                                         const std::string& column = "");

}  // namespace imputiq
