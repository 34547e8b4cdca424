#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "study/kinship.hpp"

namespace imputiq::study {

/// The largest Relatedness::distance between two genotypings of one sample.
constexpr double max_duplicate_distance = 0.16;

/// A row of the Fingerprints whose genotypes equal a sample's, up to scattered errors.
struct GenotypeMatch {
    std::size_t row = 0;
    double distance = 0;
    bool is_duplicate = true;  ///< False if distinct samples match as often.
};

/// Distinguishes duplicates from relatives, over data that spans `length_cm`.
class DuplicateClassifier {
public:
    DuplicateClassifier(const Fingerprints& fingerprints, double length_cm)
        : fingerprints_(fingerprints), length_cm_(length_cm) {}

    /// The part of the rows' `distance` that is scattered. Empty if they cannot be duplicates:
    /// `distance` exceeds max_duplicate_distance, or they have a long discordant segment.
    [[nodiscard]] std::optional<double> compute_match_distance(std::size_t left, std::size_t right,
                                                               double distance) const;

    /// Over a short region, distinct samples can share both haplotypes throughout. Clears
    /// `is_duplicate` of the matches that are no more frequent than those among `reference_rows`.
    /// `matches` has a list for each sample, by ascending distance. Returns whether a nearly exact
    /// match was among those.
    bool reject_chance_matches(std::span<std::vector<GenotypeMatch>> matches,
                               std::span<const std::size_t> reference_rows,
                               bool is_within_cohort) const;

private:
    [[nodiscard]] std::vector<double> estimate_chance_rates(
        std::span<const std::size_t> rows) const;

    const Fingerprints& fingerprints_;
    double length_cm_;
};

}  // namespace imputiq::study
