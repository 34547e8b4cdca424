#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "genome/samples.hpp"
#include "io/table/table_reader.hpp"

namespace imputiq {

/// The rows of a file about samples, below its title and header.
struct SampleRows {
    /// Throws if the file has none of `known_names`.
    SampleRows(const std::string& path, std::span<const std::string> known_names);

    [[nodiscard]] bool is_known(const TableRow& row) const {
        return known_samples.contains(std::string(row[name_column]));
    }

    /// The rows that name a known sample.
    [[nodiscard]] std::vector<const TableRow*> select_known_rows() const;

    TableReader table;
    SampleIndex known_samples;
    std::vector<TableRow> rows;
    TableRow header;  ///< Aligned with the rows; without cells if the file has no header.
    std::size_t name_column = 0;
    std::size_t column_count = 0;  ///< Of the widest row that names a known sample.

private:
    void drop_title_and_header();
    void align_header();
};

}  // namespace imputiq
