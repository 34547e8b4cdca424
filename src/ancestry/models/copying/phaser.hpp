#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "ancestry/models/copying/diplotype_chain.hpp"
#include "ancestry/models/copying/donors.hpp"
#include "ancestry/models/copying/group.hpp"
#include "ancestry/models/copying/windows.hpp"

namespace imputiq::ancestry::copying {

/// Phasing against the panels of all ancestries; the pair chain models the remaining switch errors.
class Phaser {
public:
    /// Uses `cohort` with its current phase and at most 1,024 evenly spaced panel haplotypes. A
    /// sample is excluded from its own donors. `input` and `windows` must outlive the phaser.
    Phaser(const Donors& donors, std::span<const PatternGroup> cohort, const MarkerWindows& windows,
           const ModelInput& input);

    /// Phases the samples of `group` whose status is `inferred`.
    void phase_group(PatternGroup& group) const;

private:
    [[nodiscard]] std::size_t count_blocks() const {
        return (cm_.size() + max_window_markers - 1) / max_window_markers;
    }
    [[nodiscard]] std::vector<bool> infer_trans_flags(std::span<const WindowPatterns> blocks,
                                                      std::size_t lane,
                                                      DiplotypeChain& chain) const;

    const MarkerWindows& windows_;
    const ModelInput& input_;
    std::vector<PanelDuplicate> duplicates_;
    std::vector<double> cm_;        ///< of the windows' selected markers
    DonorSlots slots_;              ///< at those markers
    std::uint64_t donor_hash_ = 0;  ///< of `slots_` and `cm_`, if there is a phase cache
};

/// The reference haplotypes, if any. Unphased samples are phased iteratively against the others.
[[nodiscard]] Donors build_phased_panel(const ModelInput& input, const MarkerWindows& windows);

/// Phases `groups` against the panel of `donors`, and returns the phaser. If an ancestry has no
/// haplotypes there, a subset of `groups` is first phased against itself and added to the donors.
[[nodiscard]] Phaser train_phaser(const ModelInput& input, const Donors& donors,
                                  std::span<PatternGroup> groups, const MarkerWindows& windows);

}  // namespace imputiq::ancestry::copying
