#pragma once

#include <boost/random/mersenne_twister.hpp>
#include <boost/random/uniform_01.hpp>
#include <boost/random/uniform_int_distribution.hpp>

#include <cstdint>
#include <string_view>
#include <utility>

namespace imputiq {

/// FNV-1a with a final mixing step: a hash that is the same on every platform.
constexpr std::uint64_t compute_stable_hash(std::string_view text, std::uint64_t seed = 0) {
    std::uint64_t hash = 0xcbf29ce484222325 ^ (seed * 0x9e3779b97f4a7c15);
    for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
    hash = (hash ^ (hash >> 32)) * 0x9e3779b97f4a7c15;
    return hash ^ (hash >> 29);
}

/// A seeded generator. It uses Boost's distributions, because the standard ones differ between
/// libraries; pass `engine()` to any other Boost distribution.
class RandomGenerator {
public:
    /// Each parallel task needs its own `stream`.
    explicit RandomGenerator(std::uint64_t seed, std::uint64_t stream = 0)
        : engine_(compute_stable_hash("seed", seed) + compute_stable_hash("stream", stream)) {}

    /// In [0, 1).
    double sample_uniform() { return boost::random::uniform_01<double>()(engine_); }

    /// In [0, bound).
    std::size_t sample_index(std::size_t bound) {
        return boost::random::uniform_int_distribution<std::size_t>(0, bound - 1)(engine_);
    }

    void shuffle(auto& items) {
        for (std::size_t size = items.size(); size > 1; --size) {
            std::swap(items[size - 1], items[sample_index(size)]);
        }
    }

    boost::random::mt19937_64& engine() { return engine_; }

private:
    boost::random::mt19937_64 engine_;
};

}  // namespace imputiq
