// The files that pipeline tasks exchange: sums, fits, plans and summaries.
#include "apps/prepare/describe.hpp"
#include "apps/prepare/targets.hpp"
#include "apps/score/score.hpp"
#include "apps/switch/merge.hpp"
#include "harness.hpp"

namespace imputiq::fuzz {

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string directory = unpack_files(as_text(data, size));
    Results results("imputiq", directory + "/out");
    ignore_input_error([&] { score::merge_parts({.merge = {directory + "/part"}}, results); });
    ignore_input_error([&] {
        ancestry::merge_parts({.fit = directory + "/fit.json", .merge = {directory + "/calls"}},
                              results);
    });
    ignore_input_error([&] {
        prepare::prepare_targets({directory + "/typed.vcf"}, directory + "/study", results);
    });
    ignore_input_error(
        [&] { prepare::describe_run("{}", {directory + "/study.summary.json"}, results); });
    return 0;
}

}  // namespace imputiq::fuzz
