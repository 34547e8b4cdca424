#include "report/text_format.hpp"

#include <catch2/catch.hpp>

using namespace imputiq::report;

TEST_CASE("an interval bound that rounds to zero has no sign") {
    CHECK(format_with_interval(0.007, -0.0002, 0.0142) == "0.007 (0.000 to 0.014)");
    CHECK(format_with_interval(0.001, -0.008, 0.011) == "0.001 (-0.008 to 0.011)");
}
