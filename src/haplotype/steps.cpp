#include "haplotype/steps.hpp"

#include <algorithm>

namespace imputiq::haplotype {

void StepSequence::append_step(std::size_t block, double position_cm) {
    constexpr double max_gap_cm = 0.1;
    constexpr double max_steps_in_gap = 16;
    const double previous_cm = steps.empty() ? position_cm : positions_cm.back();
    const double gap_cm = position_cm - previous_cm;
    const int count = gap_cm <= max_gap_cm
                          ? 1
                          : static_cast<int>(std::min(gap_cm / max_gap_cm + 1, max_steps_in_gap));
    for (int index = 1; index <= count; ++index) {
        steps.push_back({.block = static_cast<std::uint32_t>(block),
                         .distance_cm = static_cast<float>(gap_cm / count)});
        positions_cm.push_back(index == count ? position_cm : previous_cm + index * gap_cm / count);
    }
}

void StepSequence::build(const Diplotype& sample, std::span<const double> markers_cm,
                         double max_length_cm, double first_cm, double last_cm) {
    steps.clear();
    positions_cm.clear();
    append_step(0, markers_cm.empty() ? first_cm : std::min(first_cm, markers_cm.front()));
    for (std::size_t first = 0, end = 0; first < markers_cm.size(); first = end) {
        const DiplotypeBlock& block = sample[first / block_markers];
        Block markers = 0;
        do {
            markers |= get_marker_bit(end++);
        } while (end < markers_cm.size() && end % block_markers != 0 &&
                 markers_cm[end] - markers_cm[first] <= max_length_cm &&
                 ((markers & block.heterozygous()) == 0 ||
                  (get_marker_bit(end) & block.heterozygous()) == 0));
        append_step(first / block_markers, (markers_cm[first] + markers_cm[end - 1]) / 2);
        Step& step = steps.back();
        step.heterozygous = markers & block.heterozygous();
        step.homozygous = markers & ~block.missing & ~step.heterozygous;
        step.alleles = block.alleles[0];
        step.missing = markers & block.missing;
    }
    append_step(steps.back().block, std::max(last_cm, positions_cm.back()));
}

}  // namespace imputiq::haplotype
