#include "study/duplicates.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <set>

#include "util/parallel.hpp"

namespace imputiq::study {
namespace {

/// The upper bounds of the distance bins. Each bin is compared with its own rate of chance matches.
constexpr std::array distance_bins{0.0, 0.04, 0.08, max_duplicate_distance};

/// The most samples from which the rates of chance matches are estimated.
constexpr std::size_t max_reference_count = 1'000;

std::size_t find_distance_bin(double distance) {
    return static_cast<std::size_t>(std::ranges::lower_bound(distance_bins, distance) -
                                    distance_bins.begin());
}

/// Whether `match_count` is three standard deviations above the binomial mean, given that `rate`
/// was itself estimated from `reference_count` samples.
bool exceeds_chance(double match_count, double sample_count, double rate, double reference_count) {
    const double variance =
        sample_count * rate * (1 - rate) * (1 + 2 * sample_count / reference_count);
    return match_count > sample_count * rate + 3 * std::sqrt(variance);
}

}  // namespace

std::optional<double> DuplicateClassifier::compute_match_distance(std::size_t left,
                                                                  std::size_t right,
                                                                  double distance) const {
    // A shorter segment may be a deletion, or an error in calls that were refined by imputation.
    constexpr double min_segment_cm = 1;
    constexpr double min_segment_fraction = 0.01;
    if (distance > max_duplicate_distance) return std::nullopt;
    if (distance == 0 || length_cm_ < min_segment_cm) return distance;
    const DiscordantSegments segment = fingerprints_.find_discordant_segments(left, right);
    if (segment.marker_fraction >= std::max(min_segment_fraction, min_segment_cm / length_cm_)) {
        return std::nullopt;
    }
    return distance * (1 - segment.difference_fraction);
}

/// For each distance bin, the fraction of `rows` that have a match among them in that bin.
std::vector<double> DuplicateClassifier::estimate_chance_rates(
    std::span<const std::size_t> rows) const {
    constexpr double near_distance = 2 * max_duplicate_distance;
    struct NeighbourFlags {
        std::array<bool, distance_bins.size()> has_match{};
        bool has_near_match = false;
    };
    std::vector<NeighbourFlags> neighbours(std::min(rows.size(), max_reference_count));
    parallel_for_each(neighbours.size(), [&](std::size_t index) {
        const std::size_t row = rows[index * rows.size() / neighbours.size()];
        for (const std::size_t other : rows) {
            if (other == row) continue;
            const double distance = fingerprints_.compare(row, other, {near_distance}).distance;
            if (const auto match_distance = compute_match_distance(row, other, distance)) {
                neighbours[index].has_match.at(find_distance_bin(*match_distance)) = true;
            } else if (distance <= near_distance) {
                neighbours[index].has_near_match = true;
            }
        }
    });

    // Chance gives near matches too. Matches far in excess of those are replicates within `rows`.
    const auto near_count = std::ranges::count_if(neighbours, &NeighbourFlags::has_near_match);
    std::vector<double> rates;
    for (std::size_t bin = 0; bin < distance_bins.size(); ++bin) {
        const auto match_count = std::ranges::count_if(
            neighbours, [&](const NeighbourFlags& entry) { return entry.has_match.at(bin); });
        rates.push_back(static_cast<double>(std::min(match_count, 10 * near_count)) /
                        static_cast<double>(neighbours.size()));
    }
    return rates;
}

bool DuplicateClassifier::reject_chance_matches(std::span<std::vector<GenotypeMatch>> matches,
                                                std::span<const std::size_t> reference_rows,
                                                bool is_within_cohort) const {
    if (std::ranges::all_of(matches, std::ranges::empty)) return false;
    // Within a cohort, duplicates only share a fold, which is harmless unless it links many.
    constexpr double max_linked_fraction = 0.1;
    const std::vector<double> rates = estimate_chance_rates(reference_rows);
    bool is_ambiguous = false;
    for (std::size_t bin = 0; bin < distance_bins.size(); ++bin) {
        if (rates[bin] == 0) continue;
        const auto is_in_bin = [&](const GenotypeMatch& match) {
            return find_distance_bin(match.distance) == bin;
        };
        const auto match_count = std::ranges::count_if(matches, [&](const auto& sample_matches) {
            return std::ranges::any_of(sample_matches, is_in_bin);
        });
        const bool is_credible =
            is_within_cohort
                ? bin == 0 || rates[bin] <= max_linked_fraction
                : exceeds_chance(
                      static_cast<double>(match_count), static_cast<double>(matches.size()),
                      rates[bin],
                      static_cast<double>(std::min(reference_rows.size(), max_reference_count)));
        is_ambiguous |= !is_credible && match_count > 0 && bin <= 1;

        // Some of these are chance even so: each sample gets one row, and each row one sample.
        std::set<std::size_t> assigned_rows;
        for (auto& sample_matches : matches) {
            bool needs_row = is_credible;
            for (GenotypeMatch& match : sample_matches | std::views::filter(is_in_bin)) {
                match.is_duplicate = needs_row && assigned_rows.insert(match.row).second;
                needs_row &= !match.is_duplicate;
            }
        }
    }
    return is_ambiguous;
}

}  // namespace imputiq::study
