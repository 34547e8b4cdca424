#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "genome/frequency.hpp"
#include "genome/site.hpp"
#include "io/table/row_queue.hpp"
#include "io/table/tsv_reader.hpp"

namespace imputiq {

/// One row of a per-variant table, with the columns of SiteColumns in that order.
struct SiteRow {
    static constexpr std::size_t max_number_count = 12;

    Site site;
    std::array<double, max_number_count> numbers{};  ///< NaN for NA, and for an absent column.
    std::string text;
};

/// One of a row's numbers as a count: 0 for NA.
inline std::int64_t to_count(double number) {
    return number > 0 ? static_cast<std::int64_t>(number) : 0;
}

struct SiteColumns {
    std::vector<std::string> numbers;
    std::size_t required_count = 0;  ///< How many of the first `numbers` the table must have.
    std::string text;                ///< One column to take as text, if any.
};

/// Opens a table that imputiq wrote with chrom and pos columns, to be parsed in parallel.
/// `convert_row(row)` converts each SiteRow to a `Row`.
class SiteTable {
public:
    SiteTable(const std::string& path, const SiteColumns& columns)
        : file_(path), layout_(file_, columns) {}

    template <class Row>
    RowQueue<Row> read_rows(auto convert_row) && {
        return RowQueue<Row>(
            {RecordChunks(std::move(file_), Framing::lines),
             [layout = std::move(layout_), convert_row](std::string_view line, auto& runs) {
                 append_to_runs<Row>(runs, convert_row(layout.parse(line)));
             }});
    }

private:
    struct SiteTableLayout {
        SiteTableLayout(InputFile& file, const SiteColumns& columns);
        [[nodiscard]] SiteRow parse(std::string_view line) const;

        TsvSchema schema;
        std::vector<int>
            slots;  ///< For each column: a TextSlot, a number's slot after those, or -1.
    };

    InputFile file_;
    SiteTableLayout layout_;
};

/// Appends "chrom pos id ref alt", with tabs between.
void append_site(std::string& output, const Site& site);

/// Appends the fields minor_count and allele_count, each after a tab; NA for a total of 0.
void append_allele_count(std::string& output, const AlleleCount& count);

/// Joins the tables PREFIX + `suffix` of disjoint regions, given in any order, into one that is
/// sorted and indexed.
void merge_site_tables(std::span<const std::string> prefixes, const std::string& suffix,
                       const std::string& output_path);

}  // namespace imputiq
