#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace imputiq::ancestry {

inline constexpr std::size_t batch_size = 64;

/// Markers [begin, end) of a chromosome.
struct MarkerRange {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;

    [[nodiscard]] bool contains(std::size_t marker) const {
        return begin <= marker && marker < end;
    }
};

/// The genotypes of one batch at one marker; bit i belongs to the batch's sample i. A missing call
/// has no other bit set, and a haploid call has no bit in `second`.
struct BatchCalls {
    std::uint64_t first = 0;   ///< ALT on the first haplotype
    std::uint64_t second = 0;  ///< ALT on the second
    std::uint64_t missing = 0;
    std::uint64_t unphased = 0;  ///< heterozygotes with unknown phase
};

/// Up to 64 samples on one chromosome. Bits at index `sample_count` and above are zero.
struct SampleBatch {
    std::size_t first_sample = 0;
    std::size_t sample_count = 0;
    std::uint64_t haploid = 0;      ///< samples with one copy of this chromosome
    std::vector<BatchCalls> calls;  ///< one for each marker
};

/// The genotypes of one chromosome, loaded in batches so that memory does not grow with the number
/// of samples.
class SampleSource {
public:
    virtual ~SampleSource() = default;

    [[nodiscard]] virtual std::size_t size() const = 0;

    /// The batch that starts at sample 64 * `index`. Thread-safe.
    [[nodiscard]] virtual SampleBatch load(std::size_t index) const = 0;

    /// The fraction of heterozygous calls that are unphased, and of all calls that are missing.
    [[nodiscard]] virtual double unphased_fraction() const = 0;
    [[nodiscard]] virtual double missing_fraction() const = 0;

    /// If false, each sample's two haplotypes are an unordered pair.
    [[nodiscard]] bool is_phased() const { return unphased_fraction() < 0.5; }
    [[nodiscard]] std::size_t batch_count() const { return (size() + batch_size - 1) / batch_size; }
};

}  // namespace imputiq::ancestry
