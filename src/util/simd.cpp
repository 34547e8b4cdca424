#include "util/simd.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>

namespace imputiq {
namespace {

InstructionSet get_supported_instruction_set() {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512vpopcntdq") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq")) {
        return InstructionSet::avx512;
    }
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) {
        return InstructionSet::avx2;
    }
#endif
    return InstructionSet::baseline;
}

InstructionSet get_allowed_instruction_set() {
    const char* setting = std::getenv("IMPUTIQ_SIMD");
    const std::string_view name = setting != nullptr ? setting : "";
    if (name == "baseline") return InstructionSet::baseline;
    return name == "avx2" ? InstructionSet::avx2 : InstructionSet::avx512;
}

}  // namespace

InstructionSet get_active_instruction_set() {
    static const InstructionSet set =
        std::min(get_supported_instruction_set(), get_allowed_instruction_set());
    return set;
}

}  // namespace imputiq
