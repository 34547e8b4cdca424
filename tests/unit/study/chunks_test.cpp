#include "study/chunks.hpp"

#include <catch2/catch.hpp>

#include <array>
#include <vector>

namespace imputiq::study {
namespace {

/// For each chunk: the first and last position of its core, then of its buffered interval.
using ChunkBounds = std::vector<std::array<std::int64_t, 4>>;

ChunkBounds get_bounds(const std::vector<Chunk>& chunks) {
    ChunkBounds bounds;
    for (const auto& [core, buffered] : chunks)
        bounds.push_back({core.first, core.last, buffered.first, buffered.last});
    return bounds;
}

TEST_CASE("cores partition the scored interval, and buffers stay within the data") {
    CHECK(get_bounds(split_into_chunks({101, 350}, {95, 1000}, {}, 100, 10)) ==
          ChunkBounds{{101, 184, 95, 194}, {185, 268, 175, 278}, {269, 350, 259, 360}});
}

TEST_CASE("no core or buffer crosses a ploidy boundary") {
    CHECK(get_bounds(split_into_chunks({1, 300}, {1, 300}, {51, 250}, 100, 10)) ==
          ChunkBounds{
              {1, 50, 1, 50}, {51, 150, 51, 160}, {151, 250, 141, 250}, {251, 300, 251, 300}});
}

TEST_CASE("a scored interval outside the data has no chunks") {
    CHECK(split_into_chunks({500, 600}, {1, 300}, {}, 100, 10).empty());
}

}  // namespace
}  // namespace imputiq::study
