#include "report/statistics/windows.hpp"

#include <catch2/catch.hpp>

using namespace imputiq::report;

TEST_CASE("the window width doubles to respect max_window_count, and preserves the sums") {
    WindowedAccuracy windows(10, 8);
    for (const char* chrom : {"1", "2"}) {
        windows.start_chromosome(chrom);
        for (std::int64_t pos = 1; pos <= 640; ++pos)
            windows.get_window(pos).untyped[0] += {1, 0.25, 0.5};
    }
    const ReportTable table = windows.make_mean_table(iqs_measure);
    REQUIRE(table.rows.size() == 8);
    for (const ReportRow& row : table.rows) {
        CHECK(table.get_number(row, "end") - table.get_number(row, "start") + 1 == 160);
        CHECK(table.get_number(row, "rare_variants") == 160);
        CHECK(table.get_number(row, "rare_mean") == 0.25);
    }
}
