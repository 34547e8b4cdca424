#pragma once

#include <boost/align/aligned_allocator.hpp>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace imputiq {

/// Samples are processed eight at a time, one in each SIMD lane. Every instruction set computes
/// all eight and accumulates within a lane, so rounding is the same on every CPU.
inline constexpr std::size_t lane_count = 8;

using Floats [[gnu::vector_size(32)]] = float;
using Words [[gnu::vector_size(32)]] = std::uint32_t;

/// GCC reports an alignment of 16 bytes for these vectors outside AVX functions, but AVX code
/// assumes 32. On the heap, store them in a LaneVector or in a member declared alignas(32).
template <class Value>
using LaneVector = std::vector<Value, boost::alignment::aligned_allocator<Value, 64>>;

/// A value for each of the two haplotypes of eight samples.
struct FloatPair {
    Floats first{};
    Floats second{};
};

constexpr std::size_t pad_to_lanes(std::size_t count) {
    return (count + lane_count - 1) / lane_count * lane_count;
}

/// Reads Floats or Words from memory of any alignment.
template <class Lanes>
[[gnu::always_inline]] inline Lanes load_lanes(const void* values) {
    Lanes lanes;
    std::memcpy(&lanes, values, sizeof lanes);
    return lanes;
}

/// AVX2 converts only between floats and signed integers in one instruction.
using Integers [[gnu::vector_size(32)]] = std::int32_t;

/// `values` must lie in [0, 2^31).
[[gnu::always_inline]] inline Words truncate_lanes(const Floats& values) {
    return __builtin_convertvector(__builtin_convertvector(values, Integers), Words);
}

inline float sum_of(const Floats& v) {
    return ((v[0] + v[1]) + (v[2] + v[3])) + ((v[4] + v[5]) + (v[6] + v[7]));
}

[[gnu::always_inline]] inline Floats broadcast(float value) { return Floats{} + value; }

[[gnu::always_inline]] inline Floats lane_max(const Floats& a, const Floats& b) {
    return a > b ? a : b;
}

/// One bit for each lane in which `a` is greater than `b`.
[[gnu::always_inline]] inline std::uint32_t compare_greater(const Floats& a, const Floats& b) {
    const auto greater = a > b;
#ifdef __SSE2__
    const auto low = __builtin_shufflevector(greater, greater, 0, 1, 2, 3);
    const auto high = __builtin_shufflevector(greater, greater, 4, 5, 6, 7);
    return static_cast<std::uint32_t>(_mm_movemask_ps(reinterpret_cast<__m128>(low)) |
                                      _mm_movemask_ps(reinterpret_cast<__m128>(high)) << 4);
#else
    std::uint32_t mask = 0;
    for (std::size_t lane = 0; lane < lane_count; ++lane) mask |= (greater[lane] & 1U) << lane;
    return mask;
#endif
}

/// Returns `table[index[lane]]` in each lane.
[[gnu::always_inline]] inline Floats look_up(const Floats& table, const Words& index) {
#ifdef __clang__
    return __builtin_shufflevector(table, index);
#else
    return __builtin_shuffle(table, index);
#endif
}

/// Uniform values in (0, 1) from eight xorshift generators. No seed may be zero.
class LaneRandom {
public:
    explicit LaneRandom(const Words& seeds) : state_(seeds) {}

    [[gnu::always_inline]] Floats next() {
        state_ ^= state_ << 13;
        state_ ^= state_ >> 17;
        state_ ^= state_ << 5;
        const auto mantissa = __builtin_convertvector(state_ >> 9, Integers);
        return (__builtin_convertvector(mantissa, Floats) + 0.5F) * 0x1p-23F;
    }

private:
    alignas(32) Words state_;
};

}  // namespace imputiq
