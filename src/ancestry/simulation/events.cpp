#include "ancestry/simulation/events.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

namespace imputiq::ancestry::simulation {
namespace {

constexpr std::int64_t flank_bp = 5000;

double compute_ratio(std::int64_t numerator, std::int64_t denominator) {
    return denominator > 0 ? static_cast<double>(numerator) / static_cast<double>(denominator)
                           : NAN;
}

std::set<std::size_t> collect_intervals(const std::vector<CrossoverEvent>& events) {
    return {std::from_range, events | std::views::transform(&CrossoverEvent::site)};
}

}  // namespace

std::size_t ScoredSites::find_first_site(std::int64_t pos) const {
    return static_cast<std::size_t>(std::ranges::lower_bound(positions, pos) - positions.begin());
}

void EventMatchCounts::add(const EventMatchCounts& other) {
    true_positives += other.true_positives;
    false_positives += other.false_positives;
    false_negatives += other.false_negatives;
}

double EventMatchCounts::compute_precision() const {
    return compute_ratio(true_positives, true_positives + false_positives);
}
double EventMatchCounts::compute_recall() const {
    return compute_ratio(true_positives, true_positives + false_negatives);
}
double EventMatchCounts::compute_f_score() const {
    return compute_ratio(2 * true_positives,
                         2 * true_positives + false_positives + false_negatives);
}

EventMatchCounts match_pooled(const std::vector<CrossoverEvent>& truth,
                              const std::vector<CrossoverEvent>& calls, const ScoredSites& sites) {
    std::vector<std::int64_t> midpoints;
    for (const std::size_t site : collect_intervals(calls))
        midpoints.push_back((sites.positions[site - 1] + sites.positions[site]) / 2);
    std::vector<bool> near_truth(midpoints.size());
    EventMatchCounts matches;
    for (const std::size_t site : collect_intervals(truth)) {
        const auto first =
            std::ranges::lower_bound(midpoints, sites.positions[site - 1] - flank_bp) -
            midpoints.begin();
        const auto last = std::ranges::upper_bound(midpoints, sites.positions[site] + flank_bp) -
                          midpoints.begin();
        ++(first < last ? matches.true_positives : matches.false_negatives);
        std::fill(near_truth.begin() + first, near_truth.begin() + last, true);
    }
    matches.false_positives = std::count(near_truth.begin(), near_truth.end(), false);
    return matches;
}

EventMatchCounts match_by_sample(std::vector<CrossoverEvent> truth,
                                 std::vector<CrossoverEvent> calls, const ScoredSites& sites,
                                 double tolerance_cm) {
    std::ranges::sort(truth);
    std::ranges::sort(calls);
    const auto get_midpoint_cm = [&](const CrossoverEvent& event) {
        return (sites.cm[event.site - 1] + sites.cm[event.site]) / 2;
    };
    std::int64_t true_positives = 0;
    // In one dimension, greedy matching from the left is a maximum matching.
    for (auto true_event = truth.begin(), called_event = calls.begin();
         true_event != truth.end() && called_event != calls.end();) {
        if (true_event->sample == called_event->sample &&
            std::abs(get_midpoint_cm(*true_event) - get_midpoint_cm(*called_event)) <=
                tolerance_cm) {
            ++true_positives;
            ++true_event;
            ++called_event;
        } else {
            ++(*true_event < *called_event ? true_event : called_event);
        }
    }
    return {true_positives, std::ssize(calls) - true_positives, std::ssize(truth) - true_positives};
}

std::vector<CrossoverEvent> sample_null_events(std::size_t event_count, std::size_t sample_count,
                                               const ScoredSites& sites, RandomGenerator& random) {
    std::vector<CrossoverEvent> events(event_count);
    for (CrossoverEvent& event : events) {
        const double cm = std::lerp(sites.cm.front(), sites.cm.back(), random.sample_uniform());
        const auto site =
            std::upper_bound(sites.cm.begin() + 1, sites.cm.end() - 1, cm) - sites.cm.begin();
        event = {random.sample_index(sample_count), static_cast<std::size_t>(site)};
    }
    return events;
}

}  // namespace imputiq::ancestry::simulation
