#include "ancestry/qc/unassigned_segments.hpp"

#include <algorithm>
#include <cstddef>

namespace imputiq::ancestry {
namespace {

/// The two states of the Viterbi decoding of one ancestry's blocks.
struct SegmentModel {
    double assigned_shift = 0;
    double shift_difference = 0;
    double transition_cost = 0;  ///< the log-odds penalty at each end of an unassigned segment
};

/// Without evidence of a missing source in the cohort, a segment needs much more of its own.
SegmentModel make_segment_model(const ShiftMoments& moments, const MissingSource& source) {
    if (source.fraction > 0 && !source.is_relearned) return {0, source.shift, 2};
    return {std::max(0.0, moments.get_mean_shift()), 0.2, 8};
}

/// Marks the blocks of the segments that maximise their summed log odds minus the transition costs.
void mark_unassigned_blocks(const std::vector<double>& block_odds, double transition_cost,
                            std::vector<bool>& is_marked) {
    std::vector<double> score_differences;  // best unassigned path minus best assigned path
    double score_difference = -transition_cost;
    for (const double odds : block_odds) {
        score_difference = std::clamp(score_difference, -transition_cost, transition_cost) + odds;
        score_differences.push_back(score_difference);
    }
    bool is_unassigned = false;
    for (std::size_t block = score_differences.size(); block-- > 0;) {
        is_unassigned =
            score_differences[block] > (is_unassigned ? -transition_cost : transition_cost);
        if (is_unassigned) is_marked[block] = true;
    }
}

std::vector<double> compute_block_odds(const SampleResiduals& sample, std::size_t ancestry,
                                       const SegmentModel& model, double dispersion) {
    std::vector<double> block_odds;
    for (const auto& entries : sample.blocks) {
        double odds = entries[0].copy_count == 0 ? 0 : -2 * model.transition_cost;
        for (const BlockResidual& entry : entries) {
            if (entry.copy_count == 0 || entry.ancestry != ancestry) continue;
            const double residual = sample.get_corrected_score(entry) -
                                    model.assigned_shift * entry.get_total_information();
            // Gaussian scores, with one of the copies shifted.
            odds = model.shift_difference *
                   (residual - model.shift_difference * entry.information / 2) /
                   (dispersion * entry.copy_count);
        }
        block_odds.push_back(odds);
    }
    return block_odds;
}

}  // namespace

std::vector<MarkerRange> find_unassigned_segments(const SampleResiduals& sample,
                                                  const ResidualScorer& scorer,
                                                  std::span<const ShiftMoments> moments,
                                                  std::span<const double> fst) {
    std::vector<bool> is_marked(scorer.block_count());
    const std::vector<MissingSource> sources = estimate_missing_sources(moments, fst);
    for (std::size_t k = 0; k < moments.size(); ++k) {
        if (!(moments[k].get_dispersion() > 0)) continue;
        const SegmentModel model = make_segment_model(moments[k], sources[k]);
        if (!is_distant_shift(model.shift_difference, fst[k])) continue;
        mark_unassigned_blocks(compute_block_odds(sample, k, model, moments[k].get_dispersion()),
                               model.transition_cost, is_marked);
    }
    std::vector<MarkerRange> segments;
    for (std::size_t block = 0; block < is_marked.size(); ++block) {
        const MarkerRange markers{scorer.get_first_marker(block),
                                  scorer.get_first_marker(block + 1)};
        if (!is_marked[block] || markers.begin == markers.end) continue;
        if (segments.empty() || segments.back().end != markers.begin) segments.push_back(markers);
        segments.back().end = markers.end;
    }
    return segments;
}

}  // namespace imputiq::ancestry
