// Sample lists and labels, the imputers' sidecar files and logs, and option values.
#include "harness.hpp"
#include "io/formats/sample_files.hpp"
#include "io/imputed/sidecar_files.hpp"
#include "process/program_output.hpp"
#include "util/fractions.hpp"

namespace imputiq::fuzz {

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string text(as_text(data, size));
    const std::string path = create_scratch_directory() / "list";
    for (const char* suffix : {"", "_info", ".r2"}) write_input_file(path + suffix, text);
    const std::vector<std::string> known_samples{"a", "b", "c"};
    ignore_input_error([&] { read_sample_list(path, known_samples); });
    ignore_input_error([&] { read_group_labels(path, known_samples); });
    ignore_input_error([&] { read_oxford_samples(path, known_samples); });
    ignore_input_error([&] { read_marker_positions(path); });
    ignore_input_error([&] { SidecarScores::read_impute2_info(path); });
    ignore_input_error([&] { SidecarScores::read_beagle3_r2(path); });
    ignore_input_error([&] { Region::parse(text); });
    ignore_input_error([&] { parse_fractions("--mix", text, known_samples); });
    require(process::parse_version(text, "beagle").size() <= size,
            "a version is part of the output");
    require(process::find_failure_message(text).size() <= 4 * std::size_t{500},
            "a failure message has a bounded length");
    return 0;
}

}  // namespace imputiq::fuzz
