#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "ancestry/input/sample_batch.hpp"
#include "ancestry/models/admixture.hpp"

namespace imputiq::ancestry {

inline constexpr std::size_t max_ancestries = 10;
inline constexpr float no_probability = std::numeric_limits<float>::quiet_NaN();

/// REF and ALT allele counts of one ancestry at one marker.
struct AlleleCounts {
    float ref = 0;
    float alt = 0;
};

class PhaseCache;

/// A cohort sample and a reference sample with the same genotypes.
struct PanelDuplicate {
    std::size_t sample = 0;
    std::size_t reference_sample = 0;

    auto operator<=>(const PanelDuplicate&) const = default;
};

/// One chromosome at its markers: the sites shared by cohort and reference, with harmonized
/// alleles. It must outlive the model constructed from it.
struct ModelInput {
    std::vector<double> cm;  ///< genetic position of each marker; non-decreasing
    std::size_t ancestry_count = 0;
    std::vector<bool> sampled;  ///< whether each ancestry has a panel or input frequencies
    std::vector<AlleleCounts> panel_counts;  ///< [marker * ancestries + k]; zero if not sampled
    const SampleSource* cohort = nullptr;
    const SampleSource* reference = nullptr;       ///< null without panels
    std::vector<std::uint8_t> reference_ancestry;  ///< for each reference sample
    std::vector<PanelDuplicate> duplicates;        ///< that remain in `reference`
    std::uint64_t seed = 1;
    PhaseCache* phase_cache = nullptr;  ///< optional

    [[nodiscard]] std::size_t marker_count() const { return cm.size(); }
};

/// A run of markers with one ancestry on one haplotype. It begins where the previous tract ends.
struct Tract {
    std::uint32_t end = 0;  ///< one past its last marker
    std::uint8_t ancestry = 0;
    float probability = no_probability;  ///< mean posterior of the ancestry over the tract
    float breakpoint_probability = no_probability;  ///< of a change within 1 cM of its start
    MarkerRange start_interval{};  ///< credible interval of its first marker; empty if unknown
};
using Tracts = std::vector<Tract>;

/// A probable crossover since admixture, with or without an ancestry change.
struct Recombination {
    std::uint32_t haplotype = 0;  ///< within the batch
    std::uint32_t marker = 0;     ///< the first marker after it
    float probability = 0;        ///< of a crossover within 1 cM
};

/// Ancestry posteriors on a model-defined grid, which is identical for all batches.
struct AncestryPosteriors {
    std::vector<std::uint32_t> ends;    ///< one past the last marker of each step of the grid
    std::vector<std::uint8_t> percent;  ///< [(step * haplotypes + haplotype) * ancestries + k]
};

/// The ancestry calls of a batch. Sample i has haplotypes 2i and 2i + 1, whose tracts cover all
/// markers. The second haplotype of a haploid sample is ignored.
struct BatchAncestry {
    std::vector<Tracts> haplotypes;
    SufficientStatistics statistics;
    std::vector<Recombination> recombinations;  ///< empty if the model infers only breakpoints
    AncestryPosteriors posteriors;              ///< empty unless requested
};

/// A local ancestry model of one chromosome. Results are independent of the thread count.
class AncestryModel {
public:
    virtual ~AncestryModel() = default;

    /// Called once, first: trains on the cohort and estimates the free parameters of `admixture`.
    virtual void fit(Admixture& admixture) = 0;

    /// Called for each cohort batch. Must be thread-safe.
    [[nodiscard]] virtual BatchAncestry infer_ancestry(const SampleBatch& batch,
                                                       const Admixture& admixture,
                                                       bool with_posteriors) const = 0;

    /// After `fit`: whether `ancestry` was learned from the cohort, because its panel is a proxy.
    [[nodiscard]] virtual bool is_relearned(std::size_t /*ancestry*/) const { return false; }
};

}  // namespace imputiq::ancestry
