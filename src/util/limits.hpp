#pragma once

#include <cstddef>
#include <cstdint>

namespace imputiq::limits {

inline constexpr std::size_t max_samples = 2'000'000;
inline constexpr std::size_t max_alleles = 1'000;
inline constexpr std::size_t max_record_bytes = std::size_t{256} << 20;
inline constexpr std::int64_t max_position = 4'000'000'000;  // The limit of a tabix index.

}  // namespace imputiq::limits
