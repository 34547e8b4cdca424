#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "ancestry/models/copying/group.hpp"

namespace imputiq::ancestry::copying {

inline constexpr float default_phasing_switches_per_cm = 3;

/// Donor haplotypes in a fixed number of slots, one in each lane. Block b has the 32 markers from
/// 32 * b. Both tables are [block * vector_count + vector].
struct DonorSlots {
    static constexpr std::uint32_t no_owner = UINT32_MAX;

    DonorSlots() = default;
    DonorSlots(std::size_t slot_count, std::size_t block_count);

    std::size_t vector_count = 0;
    LaneVector<Words> patterns;
    LaneVector<Words> owners;  ///< the sample index of each slot's haplotype, or `no_owner`
    float switches_per_cm = default_phasing_switches_per_cm;
};

/// Consecutive markers of one block: any homozygotes, and then at most one heterozygote.
struct PhasingStep {
    std::uint32_t marker = 0;  ///< the last one
    std::uint32_t homozygous_mask = 0;
    std::uint32_t heterozygous_mask = 0;
    std::uint32_t alleles = 0;  ///< the block's pattern on the sample's first haplotype
    float gap_cm = 0;           ///< from the previous step
    /// The prior probability that the heterozygote's ALT is in trans with the previous one's.
    float trans_prior = 0.5F;
    std::array<float, 2> frequencies{0.5F, 0.5F};  ///< of that ALT, for each haplotype

    [[nodiscard]] bool is_alt_first() const { return (alleles & heterozygous_mask) != 0; }
};

/// `blocks` has the patterns of 32 consecutive markers in each element.
[[nodiscard]] std::vector<PhasingStep> build_phasing_steps(std::span<const WindowPatterns> blocks,
                                                           std::size_t lane, MarkerRange markers,
                                                           std::span<const double> cm);

/// Posterior probabilities at a step's heterozygote.
struct HeterozygotePhase {
    float alt_first = 0.5F;  ///< ALT is on the first haplotype
    float trans = 0.5F;      ///< ALT is in trans with that of the previous heterozygote

    [[nodiscard]] bool is_trans() const { return trans > 0.5F; }
};

/// The diploid Li-Stephens model of one sample, in which each haplotype has its own donors.
///
/// The exact model has a state for each pair of donors. This one has a haploid distribution for
/// each haplotype and each allele at the last heterozygote passed, so its cost is linear in the
/// donor count. It holds scratch memory for one thread.
class DiplotypeChain {
public:
    /// The donors of each haplotype. If they are one object, the cost is halved.
    using DonorPair = std::array<const DonorSlots*, 2>;

    /// Excludes the slots of `sample` and of its `duplicates` from the donors.
    void select_sample(std::size_t sample, std::span<const PanelDuplicate> duplicates);
    [[nodiscard]] const std::vector<std::uint32_t>& excluded_owners() const {
        return excluded_owners_;
    }

    /// Returns an element for each of `steps`.
    [[nodiscard]] std::vector<HeterozygotePhase> infer_phase(DonorPair donors,
                                                             std::span<const PhasingStep> steps);

    /// The binary exponent of the genotypes' probability in the last call of `infer_phase`.
    [[nodiscard]] std::int64_t log2_likelihood() const { return log2_likelihood_; }

private:
    std::vector<std::uint32_t> excluded_owners_;
    LaneVector<FloatPair> backward_states_;
    std::int64_t log2_likelihood_ = 0;
};

}  // namespace imputiq::ancestry::copying
