#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace imputiq {

enum class InstructionSet : std::uint8_t { baseline, avx2, avx512 };

/// The best set this CPU has, capped by IMPUTIQ_SIMD (baseline, avx2 or avx512) if that is set.
InstructionSet get_active_instruction_set();

#ifdef __x86_64__
namespace detail {

// GCC flattens recursively, but Clang inlines only the direct callee. If that were the kernel, it
// would exchange 32-byte vectors with baseline functions under a different calling convention.
// With std::invoke in between, Clang inlines the kernel only where that preserves the ABI.
template <class Kernel>
[[gnu::flatten, gnu::target("avx2,bmi,bmi2,popcnt")]] auto run_avx2(Kernel& kernel) {
    return std::invoke(kernel);
}

template <class Kernel>
[[gnu::flatten,
  gnu::target("avx512f,avx512bw,avx512vl,avx512dq,avx512vpopcntdq,avx2,bmi,bmi2,popcnt")]] auto
run_avx512(Kernel& kernel) {
    return std::invoke(kernel);
}

}  // namespace detail
#endif

/// Runs `kernel()`, compiled for `set` together with everything it inlines. Keep kernels small,
/// and mark their cold paths [[gnu::noinline]]: each is compiled three times.
template <class Kernel>
auto dispatch(Kernel kernel, [[maybe_unused]] InstructionSet set = get_active_instruction_set()) {
#ifdef __x86_64__
    if (set == InstructionSet::avx512) return detail::run_avx512(kernel);
    if (set == InstructionSet::avx2) return detail::run_avx2(kernel);
#endif
    return kernel();
}

/// Reads a value from memory of any alignment.
template <class Value>
Value load_unaligned(const char* bytes) {
    Value value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

using Bytes16 = char __attribute__((vector_size(16)));

/// One bit for each byte that is equal in the two vectors.
inline std::uint32_t compare_bytes(Bytes16 left, Bytes16 right) {
    const auto equal = left == right;
#ifdef __SSE2__
    return static_cast<std::uint32_t>(_mm_movemask_epi8(reinterpret_cast<__m128i>(equal)));
#else
    std::uint32_t mask = 0;
    for (int index = 0; index < 16; ++index) mask |= (equal[index] & 1U) << index;
    return mask;
#endif
}

}  // namespace imputiq
