#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "ancestry/input/sample_batch.hpp"
#include "util/lanes.hpp"

namespace imputiq::ancestry {

/// The observed genotype of one sample at one marker. A table over the eight values fills one SIMD
/// vector, which `look_up` indexes for eight samples at once.
enum MarkerObservation : std::uint8_t {
    ref_ref,
    alt_ref,
    ref_alt,
    alt_alt,
    unordered_heterozygote,
    missing_call,
    haploid_ref,
    haploid_alt
};
inline constexpr std::size_t observation_count = 8;

/// Whether the ordered alleles `first` and `second` are consistent with `observation`.
[[nodiscard]] bool is_compatible(std::size_t observation, unsigned first, unsigned second);

/// For each MarkerObservation, the bit mask of the batch's samples that have it.
[[nodiscard]] inline std::array<std::uint64_t, observation_count> get_observation_masks(
    const BatchCalls& calls, std::uint64_t haploid) {
    const std::uint64_t ordered = ~(calls.missing | calls.unphased | haploid);
    return {ordered & ~(calls.first | calls.second),
            ordered & calls.first & ~calls.second,
            ordered & ~calls.first & calls.second,
            ordered & calls.first & calls.second,
            calls.unphased,
            calls.missing,
            haploid & ~(calls.missing | calls.first),
            haploid & calls.first};
}

/// Up to eight samples of a batch. Unused lanes observe `missing_call`.
struct ObservationGroup {
    std::size_t first_sample = 0;  ///< within the batch
    std::size_t sample_count = 0;
    alignas(32) Floats present{};             ///< 1 in the lanes that contain a sample
    alignas(32) Floats diploid{};             ///< 1 in the lanes with a diploid sample
    std::array<bool, lane_count> phased{};    ///< has any ordered heterozygote
    std::vector<std::uint32_t> observations;  ///< for each marker, four bits per lane

    [[nodiscard]] MarkerObservation observation(std::size_t marker, std::size_t lane) const {
        return static_cast<MarkerObservation>(observations[marker] >> (4 * lane) & 7);
    }

    [[nodiscard, gnu::always_inline]] Words at(std::size_t marker) const {
        return (Words{} + observations[marker]) >> Words{0, 4, 8, 12, 16, 20, 24, 28} & 7;
    }
};

[[nodiscard]] std::vector<ObservationGroup> split_into_groups(const SampleBatch& batch);

/// The batch restricted to `markers`.
[[nodiscard]] SampleBatch select_markers(const SampleBatch& batch,
                                         const std::vector<std::uint32_t>& markers);
[[nodiscard]] std::vector<SampleBatch> select_markers(const std::vector<SampleBatch>& batches,
                                                      const std::vector<std::uint32_t>& markers);

/// The bit mask of all samples in `batch`.
[[nodiscard]] inline std::uint64_t get_sample_mask(const SampleBatch& batch) {
    return batch.sample_count == batch_size ? ~std::uint64_t{0}
                                            : (std::uint64_t{1} << batch.sample_count) - 1;
}

}  // namespace imputiq::ancestry
