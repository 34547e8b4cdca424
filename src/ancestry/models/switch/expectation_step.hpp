#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "ancestry/models/switch/chain.hpp"
#include "ancestry/models/switch/observations.hpp"

namespace imputiq::ancestry {

/// exp(E log p) for REF and ALT, under the Beta posterior of a uniform prior and `counts`.
[[nodiscard]] std::vector<AlleleWeights> compute_integrated_weights(
    const std::vector<AlleleCounts>& counts);

/// Whether the E-step uses the Viterbi path, the full posterior or a sampled path.
enum class PathMode : std::uint8_t { best, all, sampled };

/// The result of one E-step over all samples.
struct ExpectationResult {
    std::vector<AlleleCounts> counts;  ///< [marker][ancestry], without the prior
    SufficientStatistics statistics;   ///< only for PathMode::all
    double log_probability = 0;
};

/// The E-step of SWITCH on a fixed set of samples and markers.
class ExpectationStep {
public:
    ExpectationStep(std::vector<double> cm, const std::vector<SampleBatch>& batches,
                    Tempering tempering);

    /// `seed` is used only with PathMode::sampled.
    [[nodiscard]] ExpectationResult run(const Admixture& admixture,
                                        const std::vector<AlleleWeights>& weights, PathMode paths,
                                        std::uint64_t seed = 0) const;

private:
    std::vector<double> cm_;
    Tempering tempering_;
    std::vector<std::vector<ObservationGroup>> batches_;
};

}  // namespace imputiq::ancestry
