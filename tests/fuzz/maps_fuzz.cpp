// Genetic maps in every format, and tables of allele frequencies.
#include <cmath>

#include "harness.hpp"
#include "io/formats/frequency_table.hpp"
#include "io/formats/map_file.hpp"

namespace imputiq::fuzz {
namespace {

void read_map(const std::string& path, bool drop_non_monotonic) {
    const GeneticMap genetic_map = read_genetic_map(path, drop_non_monotonic);
    const ChromosomeMap& map = genetic_map.get_chromosome("20");
    double previous = map.interpolate_cm(0);
    for (const MapPoint& point : map.points()) {
        const double cm = map.interpolate_cm(point.pos);
        require(std::isfinite(cm) && cm >= previous, "genetic position is monotonic");
        previous = cm;
    }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const MemoryFile input(data, size);
    ignore_input_error([&] { read_map(input.path(), size % 2 == 1); });
    ignore_input_error([&] { return FrequencyTable(input.path()); });
    return 0;
}

}  // namespace imputiq::fuzz
