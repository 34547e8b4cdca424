#include "ancestry/models/copying/windows.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace imputiq::ancestry::copying {
namespace {

constexpr double window_cm = 0.03;
constexpr double dense_window_cm = 0.01;
constexpr double min_gap_cm = 0.001;

std::span<const AlleleCounts> get_marker_counts(const ModelInput& input, std::size_t marker) {
    return std::span(input.panel_counts)
        .subspan(marker * input.ancestry_count, input.ancestry_count);
}

/// Markers with a high call rate in every panel. At the others, filled-in major alleles would be
/// treated as evidence.
std::vector<bool> find_well_called_markers(const ModelInput& input) {
    std::vector<bool> well_called(input.marker_count(), true);
    for (std::size_t k = 0; k < input.ancestry_count; ++k) {
        const auto count_called = [&](std::size_t marker) {
            return get_marker_counts(input, marker)[k].ref +
                   get_marker_counts(input, marker)[k].alt;
        };
        float maximum = 0;
        for (std::size_t m = 0; m < input.marker_count(); ++m)
            maximum = std::max(maximum, count_called(m));
        for (std::size_t m = 0; m < input.marker_count(); ++m)
            if (count_called(m) < 0.7F * maximum) well_called[m] = false;
    }
    return well_called;
}

/// Between-panel variance over total variance (Fst), plus a small heterozygosity term, because
/// common alleles discriminate between donors within a panel.
float score_marker(std::span<const AlleleCounts> counts) {
    float panel_count = 0;
    float sum = 0;
    float sum_of_squares = 0;
    for (const auto& [ref, alt] : counts) {
        if (ref + alt == 0) continue;
        const float frequency = alt / (ref + alt);
        panel_count += 1;
        sum += frequency;
        sum_of_squares += frequency * frequency;
    }
    if (sum == 0 || sum == panel_count) return 0;
    const float mean = sum / panel_count;
    const float variance = mean * (1 - mean);
    return (sum_of_squares / panel_count - mean * mean) / variance + variance / 5;
}

void select_informative_markers(const ModelInput& input, std::vector<std::uint32_t>& markers) {
    std::vector<std::pair<float, std::uint32_t>> ranked;
    for (const auto marker : markers)
        ranked.emplace_back(-score_marker(get_marker_counts(input, marker)), marker);
    std::ranges::sort(ranked);
    // Adjacent markers with identical frequencies are almost always in perfect LD.
    const auto duplicates =
        std::ranges::unique(ranked, {}, [](const auto& entry) { return entry.first; });
    ranked.erase(duplicates.begin(), duplicates.end());
    markers.resize(std::min(ranked.size(), max_window_markers));
    for (std::size_t i = 0; i < markers.size(); ++i) markers[i] = ranked[i].second;
    markers.shrink_to_fit();
    std::ranges::sort(markers);
}

}  // namespace

MarkerWindows split_into_windows(const ModelInput& input) {
    const auto well_called = find_well_called_markers(input);
    const auto& cm = input.cm;
    MarkerWindows windows;
    for (std::uint32_t begin = 0; begin < cm.size(); begin = windows.back().end) {
        MarkerWindow window{.end = begin};
        for (; window.end < cm.size(); ++window.end) {
            const bool is_full = window.markers.size() >= max_window_markers;
            if (cm[window.end] - cm[begin] > (is_full ? dense_window_cm : window_cm)) break;
            if (well_called[window.end]) window.markers.push_back(window.end);
        }
        if (window.markers.size() > max_window_markers)
            select_informative_markers(input, window.markers);
        window.cm = (cm[begin] + cm[window.end - 1]) / 2;
        const double gap_cm = windows.empty() ? 0 : window.cm - windows.back().cm;
        window.gap_cm = static_cast<float>(std::max(gap_cm, min_gap_cm));
        windows.push_back(std::move(window));
    }
    return windows;
}

std::uint32_t compute_major_pattern(const ModelInput& input, const MarkerWindow& window,
                                    std::size_t ancestry) {
    std::uint32_t pattern = 0;
    for (std::size_t bit = 0; bit < window.markers.size(); ++bit) {
        const auto counts = get_marker_counts(input, window.markers[bit]);
        float margin = counts[ancestry].alt - counts[ancestry].ref;
        if (margin == 0)
            for (const auto& [ref, alt] : counts) margin += alt - ref;
        if (margin > 0) pattern |= 1U << bit;
    }
    return pattern;
}

}  // namespace imputiq::ancestry::copying
