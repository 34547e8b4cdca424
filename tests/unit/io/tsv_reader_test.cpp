#include "io/table/tsv_reader.hpp"

#include <catch2/catch.hpp>

#include <cmath>

#include "temporary_file.hpp"

namespace imputiq {
namespace {

TEST_CASE("TsvReader returns fields verbatim, below a comment and the header") {
    const TemporaryFile file("# title\n#sample\tr2\tnote\n \"a\"\t0.5\t\n\nb\tNA\tx\n");
    TsvReader reader(file.path);
    const auto [sample, r2] = reader.schema().require_columns("sample", "r2");
    std::vector<std::string> sample_count;
    std::vector<double> values;
    reader.for_each_row([&](auto fields) {
        sample_count.emplace_back(fields[sample]);
        values.push_back(reader.schema().parse_number(fields[r2], r2));
    });
    REQUIRE(sample_count == std::vector<std::string>{" \"a\"", "b"});
    CHECK(values[0] == 0.5);
    CHECK(std::isnan(values[1]));
    CHECK_THROWS_WITH(reader.schema().require_column("R2"), Catch::Contains("no column 'R2'"));
}

TEST_CASE("TsvReader names the line of an invalid row") {
    const auto [row, expected] = GENERATE(table<std::string, std::string>(
        {{"a", "line 3: the field count is 1, but the header has 2 columns"},
         {"a\t1\t", "line 3: the field count is 3"},
         {"a\tinf", "line 3: r2 is 'inf', not a number"}}));
    const TemporaryFile file("# title\nsample\tr2\n" + row + "\n");
    TsvReader reader(file.path);
    const auto parse_row = [&](auto fields) { return reader.schema().parse_number(fields[1], 1); };
    CHECK_THROWS_WITH(reader.for_each_row(parse_row), Catch::Contains(expected));
}

}  // namespace
}  // namespace imputiq
