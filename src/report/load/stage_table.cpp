#include "report/load/stage_table.hpp"

#include <algorithm>
#include <cmath>

#include "io/table/tsv_reader.hpp"
#include "util/text.hpp"

namespace imputiq::report {

void for_each_row(const std::string& path, const TableLayout& layout,
                  const std::function<void(const ReportTable&, ReportRow&)>& visit) {
    TsvReader reader(path);
    const TsvSchema& schema = reader.schema();
    for (const auto* names : {&layout.text_columns, &layout.numeric_columns}) {
        for (const std::string& name : *names) static_cast<void>(schema.require_column(name));
    }
    const ReportTable table{schema.columns()};
    ReportRow row;
    reader.for_each_row([&](std::span<const std::string_view> fields) {
        row.clear();
        for (std::size_t column = 0; column < fields.size(); ++column) {
            const std::string_view field = fields[column];
            if (std::ranges::contains(layout.text_columns, table.columns[column])) {
                row.emplace_back(field);
            } else if (const auto count = parse_integer(field)) {
                row.emplace_back(*count);
            } else if (std::ranges::contains(layout.numeric_columns, table.columns[column])) {
                row.emplace_back(schema.parse_number(field, column));
            } else {
                const double value = parse_real(field).value_or(NAN);
                row.emplace_back(std::abs(value) < 1e15 ? value : NAN);
            }
        }
        visit(table, row);
    });
}

ReportTable read_table(const std::string& path, const TableLayout& layout) {
    ReportTable table;
    if (path.empty()) return table;
    for_each_row(path, layout, [&](const ReportTable& header, ReportRow& row) {
        if (table.columns.empty()) table.columns = header.columns;
        table.rows.push_back(std::move(row));
    });
    return table;
}

}  // namespace imputiq::report
