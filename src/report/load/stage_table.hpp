#pragma once

#include <functional>
#include <string>
#include <vector>

#include "report/table.hpp"

namespace imputiq::report {

/// The columns that a table must have. Any others are read as numbers, or NA.
struct TableLayout {
    std::vector<std::string> text_columns;
    std::vector<std::string> numeric_columns;
};

/// Calls `visit(table, row)` for each row of a small table that a stage wrote; `table` has the
/// columns alone. Names in it are taken to the letter, whatever quotes or spaces they hold.
void for_each_row(const std::string& path, const TableLayout& layout,
                  const std::function<void(const ReportTable&, ReportRow&)>& visit);

/// An empty table for an empty path.
ReportTable read_table(const std::string& path, const TableLayout& layout);

}  // namespace imputiq::report
