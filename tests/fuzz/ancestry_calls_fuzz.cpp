// Any tool's ancestry calls, and the truth of a simulation.
#include <algorithm>

#include "ancestry/simulation/truth_files.hpp"
#include "harness.hpp"
#include "io/formats/ancestry_calls.hpp"

namespace imputiq::fuzz {
namespace {

void read_ancestry(const std::string& path) {
    const AncestryCalls calls = read_ancestry_calls(path);
    const auto is_named = [&](const AncestryTract& tract) {
        return tract.ancestry < calls.ancestries.size();
    };
    for (const auto& chromosome : calls.chromosomes) {
        require(chromosome.haplotypes.size() == 2 * calls.samples.size(), "two haplotypes each");
        for (const auto& tracts : chromosome.haplotypes) {
            require(!tracts.empty() && std::ranges::is_sorted(tracts, {}, &AncestryTract::start),
                    "tracts are sorted");
            require(std::ranges::all_of(tracts, is_named), "every ancestry has a name");
        }
    }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const MemoryFile input(data, size);
    const std::vector<std::string> samples{"a", "b"};
    const std::vector<ancestry::simulation::ScoredSites> sites{{"20", {100, 200, 300}, {0, 1, 2}}};
    ignore_input_error([&] { read_ancestry(input.path()); });
    ignore_input_error([&] { return ancestry::simulation::read_sites(input.path()); });
    ignore_input_error(
        [&] { return ancestry::simulation::read_truth(input.path(), samples, sites); });
    ignore_input_error(
        [&] { return ancestry::simulation::read_events(input.path(), samples, sites); });
    return 0;
}

}  // namespace imputiq::fuzz
