// Per-variant tables, joined as imputiq-bin joins them.
#include "harness.hpp"
#include "report/load/binned_variants.hpp"

namespace imputiq::fuzz {

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string directory = unpack_files(as_text(data, size));
    ignore_input_error([&] { bin_variants(directory + "/variants", directory + "/ld"); });
    return 0;
}

}  // namespace imputiq::fuzz
