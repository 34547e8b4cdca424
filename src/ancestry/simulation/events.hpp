#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "util/random.hpp"

namespace imputiq::ancestry::simulation {

/// The scored sites of one chromosome.
struct ScoredSites {
    std::string chrom;
    std::vector<std::int64_t> positions;
    std::vector<double> cm;

    /// The index of the first site at or after `pos`.
    [[nodiscard]] std::size_t find_first_site(std::int64_t pos) const;
};

/// A recombination or breakpoint of one sample, between site `site` - 1 and site `site`.
struct CrossoverEvent {
    std::size_t sample = 0;
    std::size_t site = 0;

    auto operator<=>(const CrossoverEvent&) const = default;
};

struct EventMatchCounts {
    std::int64_t true_positives = 0;
    std::int64_t false_positives = 0;
    std::int64_t false_negatives = 0;

    void add(const EventMatchCounts& other);

    /// Precision is NaN without called events, and recall without true events.
    [[nodiscard]] double compute_precision() const;
    [[nodiscard]] double compute_recall() const;
    [[nodiscard]] double compute_f_score() const;
};

/// The SWITCH paper's rule, pooled over samples: an interval with a true event is a true positive
/// if any sample's call lies within 5 kb of the sites that flank it.
[[nodiscard]] EventMatchCounts match_pooled(const std::vector<CrossoverEvent>& truth,
                                            const std::vector<CrossoverEvent>& calls,
                                            const ScoredSites& sites);

/// Matches each true event to at most one call of the same sample, within `tolerance_cm`.
[[nodiscard]] EventMatchCounts match_by_sample(std::vector<CrossoverEvent> truth,
                                               std::vector<CrossoverEvent> calls,
                                               const ScoredSites& sites, double tolerance_cm);

/// The SWITCH paper's null model: `event_count` events, uniform on the genetic map.
[[nodiscard]] std::vector<CrossoverEvent> sample_null_events(std::size_t event_count,
                                                             std::size_t sample_count,
                                                             const ScoredSites& sites,
                                                             RandomGenerator& random);

}  // namespace imputiq::ancestry::simulation
