// An array's content in every format.
#include "harmonize/allele_match.hpp"
#include "harness.hpp"
#include "io/formats/array_file.hpp"

namespace imputiq::fuzz {
namespace {

void read_sites(const std::string& path) {
    const ArraySites sites = read_array(path).sites;
    const auto probe = harmonize::find_probe(sites, {"20", 100, "rs1", "A", "G"});
    require(!probe || *probe < sites.size(), "probes are numbered below size()");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const MemoryFile input(data, size);
    ignore_input_error([&] { read_sites(input.path()); });
    return 0;
}

}  // namespace imputiq::fuzz
