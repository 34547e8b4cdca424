#include "io/formats/sample_files.hpp"

#include <algorithm>
#include <unordered_map>

#include "io/formats/label_columns.hpp"
#include "io/formats/sample_rows.hpp"
#include "util/text.hpp"

namespace imputiq {
namespace {

/// With `is_multiword`, a label runs from `label_column` to the end of a space-separated row.
std::vector<SampleLabel> read_labels(const SampleRows& file, std::size_t label_column,
                                     bool is_multiword = false) {
    std::vector<SampleLabel> labels;
    std::unordered_map<std::string, std::string> label_by_sample;
    for (const TableRow& row : file.rows) {
        SampleLabel entry{std::string(row[file.name_column]), std::string(row[label_column])};
        if (entry.label.empty()) continue;
        if (is_multiword && file.table.is_space_separated(row)) {
            entry.label = join_text(std::span(row.fields).subspan(label_column), " ");
        }
        if (entry.label.contains('\t')) {
            throw file.table.make_error(row, "the label " + quote(entry.label) + " contains a tab",
                                        "Remove it.");
        }
        const auto [previous, is_new] = label_by_sample.emplace(entry.sample, entry.label);
        if (previous->second != entry.label && file.is_known(row)) {
            throw file.table.make_error(row,
                                        "sample " + quote(entry.sample) + " is labelled both " +
                                            quote(previous->second) + " and " + quote(entry.label),
                                        "Give each sample one label.");
        }
        if (is_new) labels.push_back(std::move(entry));
    }
    // A first row with an unknown sample and a unique label is a non-standard header.
    if (labels.size() > 1 && !file.known_samples.contains(labels[0].sample) &&
        std::ranges::count(labels, labels[0].label, &SampleLabel::label) == 1) {
        labels.erase(labels.begin());
    }
    return labels;
}

}  // namespace

std::vector<std::string> read_sample_list(const std::string& path,
                                          std::span<const std::string> known_samples) {
    const SampleRows file(path, known_samples);
    std::vector<std::string> names;
    for (const TableRow& row : file.rows) names.emplace_back(row[file.name_column]);
    std::unordered_map<std::string, int> occurrence_counts;
    std::erase_if(names, [&](const std::string& name) { return occurrence_counts[name]++ > 0; });
    return names;
}

std::vector<SampleLabel> read_sample_labels(const std::string& path,
                                            std::span<const std::string> known_samples) {
    const SampleRows file(path, known_samples);
    return read_labels(file, find_adjacent_column(file));
}

std::vector<SampleSex> read_sample_sexes(const std::string& path,
                                         std::span<const std::string> known_samples,
                                         const std::string& column) {
    const SampleRows file(path, known_samples);
    std::vector<SampleSex> sexes;
    for (const auto& [sample, label] : read_labels(file, select_sex_column(file, column))) {
        if (!file.known_samples.contains(sample)) continue;
        const auto sex = parse_sex(label);
        if (!sex) {
            throw InputError(path + ": the sex of " + quote(sample) + " is " + quote(label),
                             "Write male or female (M or F, 1 or 2), or select another column "
                             "with --sexes-column.");
        }
        sexes.push_back({sample, *sex});
    }
    return sexes;
}

std::vector<SampleLabel> read_group_labels(const std::string& path,
                                           std::span<const std::string> known_samples,
                                           const std::string& column, const std::string& option) {
    const SampleRows file(path, known_samples);
    const std::size_t label_column = select_group_column(file, column, option);
    // A column number selects exactly one field.
    const bool is_multiword =
        !parse_integer(column) && has_multiword_labels(file, label_column, option);
    std::vector<SampleLabel> labels = read_labels(file, label_column, is_multiword);
    std::unordered_map<std::string, std::string> spellings;
    for (const auto& [sample, label] : labels) {
        if (!file.known_samples.contains(sample)) continue;
        if (label == "NA") {
            throw InputError(
                path + ": the label 'NA' of sample " + quote(sample) + " could be a group or none",
                "Leave the field empty, or give the group another name.");
        }
        const std::string spelling = to_lower(label.substr(0, label.find_last_not_of(".,;") + 1));
        const std::string& first_spelling = spellings.emplace(spelling, label).first->second;
        if (first_spelling != label) {
            throw InputError(path + ": the labels " + quote(first_spelling) + " and " +
                                 quote(label) +
                                 " differ only in letter case or trailing punctuation",
                             "Use one spelling for each group.");
        }
    }
    return labels;
}

}  // namespace imputiq
