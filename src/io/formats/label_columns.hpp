#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "io/formats/sample_files.hpp"
#include "io/formats/sample_rows.hpp"

namespace imputiq {

/// No value if `field` is not a code for a sex, or for an unknown sex.
std::optional<Sex> parse_sex(std::string_view field);

/// The column after the names, or else the one before them.
std::size_t find_adjacent_column(const SampleRows& file);

/// The column that `column`, a heading or a 1-based number, selects. If it is empty, the column
/// that the header or the values identify. Throws if several could be meant, and names `option`.
std::size_t select_group_column(const SampleRows& file, const std::string& column,
                                const std::string& option);
std::size_t select_sex_column(const SampleRows& file, const std::string& column);

/// Whether the labels in `label_column` continue to the end of each space-separated row.
/// Throws if spaces may have split a label and the rows do not show where it ends.
bool has_multiword_labels(const SampleRows& file, std::size_t label_column,
                          const std::string& option);

}  // namespace imputiq
