#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "genome/frequency.hpp"
#include "genome/site.hpp"
#include "util/bits.hpp"

namespace imputiq {

/// One sample's call. A missing call has nothing else set, a haploid one no `second`, and only
/// a heterozygote can be `unphased`.
struct Call {
    bool first = false;   ///< The first haplotype carries ALT.
    bool second = false;  ///< The second haplotype carries ALT.
    bool missing = false;
    bool haploid = false;
    bool unphased = false;

    [[nodiscard]] int alt_count() const { return (first ? 1 : 0) + (second ? 1 : 0); }
    bool operator==(const Call&) const = default;
};

/// The calls of all samples at one biallelic variant, as one row of bits for each field of Call.
class Genotypes {
public:
    Genotypes() = default;

    /// All samples are homozygous for REF.
    explicit Genotypes(std::size_t sample_count)
        : sample_count_(sample_count),
          word_count_(count_words(sample_count)),
          bits_(plane_count * word_count_) {}

    [[nodiscard]] std::size_t size() const { return sample_count_; }
    [[nodiscard]] std::size_t word_count() const { return word_count_; }

    [[nodiscard]] ConstBits first() const { return plane(0); }
    [[nodiscard]] ConstBits second() const { return plane(1); }
    [[nodiscard]] ConstBits missing() const { return plane(2); }
    [[nodiscard]] ConstBits haploid() const { return plane(3); }
    [[nodiscard]] ConstBits unphased() const { return plane(4); }
    Bits first() { return plane(0); }
    Bits second() { return plane(1); }
    Bits missing() { return plane(2); }
    Bits haploid() { return plane(3); }
    Bits unphased() { return plane(4); }

    /// The five planes, one after another.
    [[nodiscard]] ConstBits planes() const { return bits_; }
    Bits planes() { return bits_; }

    [[nodiscard]] Call call(std::size_t sample) const {
        return {test_bit(first(), sample), test_bit(second(), sample), test_bit(missing(), sample),
                test_bit(haploid(), sample), test_bit(unphased(), sample)};
    }
    void set_call(std::size_t sample, Call call);

    [[nodiscard]] AlleleCount count_alleles() const;

    /// Recodes the calls for a record whose REF and ALT are swapped.
    void swap_alleles();

    /// Writes every heterozygote as unphased 0/1.
    void erase_phase();

    bool operator==(const Genotypes&) const = default;

private:
    friend class Selection;

    static constexpr std::size_t plane_count = 5;

    [[nodiscard]] ConstBits plane(std::size_t index) const {
        return {bits_.data() + index * word_count_, word_count_};
    }
    Bits plane(std::size_t index) { return {bits_.data() + index * word_count_, word_count_}; }

    std::size_t sample_count_ = 0;
    std::size_t word_count_ = 0;
    std::vector<Word> bits_;
};

/// What an imputer's flags state about a record.
enum class SiteOrigin : std::uint8_t { unflagged, typed, imputed };

struct GenotypeRecord {
    Site site;
    Genotypes calls;
    std::int64_t zero_depth_count = 0;  ///< Calls that are missing because their DP is 0.
    std::int64_t block_end = 0;         ///< The last position of a gVCF reference block, or 0.
    SiteOrigin origin = SiteOrigin::unflagged;  ///< Set only by GenotypeOptions::reads_origin.

    [[nodiscard]] bool has_same_data(const GenotypeRecord& other) const {
        return calls == other.calls;
    }
};

}  // namespace imputiq
