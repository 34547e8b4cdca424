#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "haplotype/sample_model.hpp"

namespace imputiq::haplotype {

/// How many iterations samples get that have little or no panel.
enum class PhasingEffort : std::uint8_t { full, reduced };

/// Phases the samples of one window and fills their missing calls. Each sample copies from the
/// panel, and from the other samples as they were phased in the previous iteration.
class CohortPhaser {
public:
    /// Runs all iterations but the last, and refits `model`. `panel` may have no haplotypes.
    /// With `families`, as in Window, a sample copies only from the panel outside its family, and
    /// `model` is left as it is.
    /// `workspaces` has an element for each thread. The arguments must outlive the object.
    CohortPhaser(const HaplotypeMatrix& panel, std::span<const double> markers_cm,
                 std::span<TargetSample> samples, std::span<const HaplotypeRange> families,
                 std::uint64_t seed, CopyingModel& model, PhasingEffort effort,
                 std::span<SampleModel> workspaces);

    /// Runs the last iteration for one sample, whose phase distribution then remains in the
    /// calling thread's workspace. Different samples may be finished in parallel.
    void finish_sample(std::size_t sample);

private:
    void rebuild_index();
    void phase_sample(std::size_t sample, std::size_t state_count);

    std::span<const double> markers_cm_;
    std::span<TargetSample> samples_;
    std::uint64_t seed_;
    CopyingModel& model_;
    std::span<SampleModel> workspaces_;
    std::vector<MosaicStates> states_;  ///< For each thread.
    bool copies_samples_;
    std::vector<HaplotypeRange> ranges_;  ///< The templates that each sample must not copy from.
    std::size_t final_state_count_ = 0;
    HaplotypeMatrix templates_;
    std::optional<PbwtIndex> index_;
};

}  // namespace imputiq::haplotype
