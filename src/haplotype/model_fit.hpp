#pragma once

#include <span>

#include "haplotype/sample_model.hpp"

namespace imputiq::haplotype {

/// Where the search starts in the first window.
inline constexpr CopyingModel initial_model{.switches_per_cm = 16, .mismatch_probability = 0.001F};

/// Searches from `start` for the model that predicts held-out markers of some of `samples` with the
/// least squared dosage error. Maximum likelihood is no substitute: it gives lower switch rates,
/// which predict worse. `own_haplotypes` is empty if the samples are not in `templates`.
CopyingModel fit_model(const HaplotypeMatrix& templates, std::span<const double> markers_cm,
                       std::span<const TargetSample> samples,
                       std::span<const HaplotypeRange> own_haplotypes, std::size_t state_count,
                       CopyingModel start, std::span<SampleModel> workspaces);

}  // namespace imputiq::haplotype
