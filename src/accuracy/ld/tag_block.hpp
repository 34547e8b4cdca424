#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "genome/genotypes.hpp"

namespace imputiq::accuracy {

/// Sums over samples of genotype counts and of their squares.
struct GenotypeSums {
    double called_count = 0;
    double sum = 0;
    double squares = 0;

    /// The variance times `called_count` squared.
    [[nodiscard]] double compute_scaled_variance() const {
        return called_count * squares - sum * sum;
    }
};

GenotypeSums sum_genotypes(const Genotypes& calls);

/// The genotypes of 128 array variants, transposed: each sample has one cache line, of four bits
/// for each tag. Adding the lines of a variant's carriers gives its products with all the tags.
class TagBlock {
public:
    static constexpr std::size_t capacity = 128;

    struct alignas(64) SampleCacheLine {
        std::array<std::uint8_t, capacity / 2> bytes{};
    };

    struct TagSite {
        std::int64_t pos = 0;
        std::uint64_t round_mask = 0;  ///< One bit for each round that types it.
    };

    explicit TagBlock(std::size_t sample_count) : counts_(sample_count) {}

    /// Appends tags; their calls are transposed on all threads.
    void add(std::span<const TagSite> tags, std::span<const Genotypes> calls);

    [[nodiscard]] std::span<const TagSite> tags() const { return tags_; }
    [[nodiscard]] bool has_missing() const { return !missing_.empty(); }

    /// ALT counts, with 0 for a missing call.
    [[nodiscard]] const SampleCacheLine* counts() const { return counts_.data(); }
    [[nodiscard]] const SampleCacheLine* missing() const { return missing_.data(); }

    /// By tag, over the samples called there.
    std::array<double, capacity> called_count{};
    std::array<double, capacity> sum{};
    std::array<double, capacity> squares{};
    std::array<double, capacity> inverse_scaled_variance{};  ///< -1: monomorphic.

private:
    std::vector<TagSite> tags_;
    std::vector<SampleCacheLine> counts_;
    std::vector<SampleCacheLine> missing_;
};

}  // namespace imputiq::accuracy
