#include "haplotype/window_haplotypes.hpp"

#include <algorithm>

#include "util/parallel.hpp"

namespace imputiq::haplotype {

WindowHaplotypes::WindowHaplotypes(const Window& window)
    : panel(window.panel.haplotype_count, count_blocks(window.markers.size())) {
    std::vector<Word> unphased(count_words(window.targets.samples.size()));
    for (const auto& marker : window.markers) {
        markers_cm.push_back(marker->position_cm);
        for (std::size_t word = 0; word < unphased.size(); ++word)
            unphased[word] |= marker->calls.unphased()[word];
    }
    for (const HaplotypeRange& range : window.targets.samples) {
        const PhaseStatus status =
            test_bit(unphased, samples.size()) ? PhaseStatus::unphased : PhaseStatus::phased;
        samples.push_back(
            {range.count == 1 ? PhaseStatus::haploid : status, {Diplotype(panel.block_count())}});
    }
    parallel_for_ranges(
        window.markers.size(), block_markers, [&](std::size_t first, std::size_t end) {
            const auto row = panel.row(first / block_markers);
            std::vector<DiplotypeBlock> blocks(samples.size());
            Block alt_is_major = 0;
            for (std::size_t marker = first; marker < end; ++marker) {
                const Variant& variant = *window.markers[marker];
                const Block bit = get_marker_bit(marker);
                variant.panel.toggle_carriers(bit, row);
                if (!variant.panel.is_alt) alt_is_major |= bit;
                for_each_bit(variant.calls.first(),
                             [&](std::size_t sample) { blocks[sample].alleles[0] |= bit; });
                for_each_bit(variant.calls.second(),
                             [&](std::size_t sample) { blocks[sample].alleles[1] |= bit; });
                // Until it is estimated, a missing call has the major allele.
                const Block guess = variant.calls.count_alleles().is_alt_major() ? bit : 0;
                for_each_bit(variant.calls.missing(), [&](std::size_t sample) {
                    blocks[sample].missing |= bit;
                    for (Block& alleles : blocks[sample].alleles) alleles |= guess;
                });
            }
            for (Block& alleles : row) alleles ^= alt_is_major;
            for (std::size_t sample = 0; sample < samples.size(); ++sample) {
                if (samples[sample].status == PhaseStatus::haploid)
                    blocks[sample].alleles[1] = blocks[sample].alleles[0];
                samples[sample].phasings.front()[first / block_markers] = blocks[sample];
            }
        });
}

void WindowHaplotypes::ligate_sample(const Window& window, std::size_t sample) {
    if (samples[sample].status != PhaseStatus::unphased) return;
    Diplotype& phasing = samples[sample].phasings.front();
    for (std::size_t marker = window.left_flank_size; marker-- > 0;) {
        const DiplotypeBlock& block = phasing[marker / block_markers];
        if ((block.heterozygous() & get_marker_bit(marker)) == 0) continue;
        if (window.markers[marker]->phased.call(sample).first !=
            ((block.alleles[0] & get_marker_bit(marker)) != 0)) {
            for (DiplotypeBlock& other : phasing) other.swap_haplotypes(~Block{0});
        }
        return;
    }
}

void WindowHaplotypes::store_phase(const Window& window) const {
    const std::size_t end_marker = window.markers.size() - window.right_flank_size;
    parallel_for_ranges(end_marker, block_markers, [&](std::size_t first, std::size_t end) {
        const std::size_t begin = std::max(first, window.left_flank_size);
        if (begin >= end) return;
        const Block own = (get_marker_bit(end - 1) * 2 - 1) & -get_marker_bit(begin);
        for (std::size_t marker = begin; marker < end; ++marker)
            window.markers[marker]->phased = Genotypes(samples.size());
        for (std::size_t sample = 0; sample < samples.size(); ++sample) {
            const DiplotypeBlock& block = samples[sample].phasings.front()[first / block_markers];
            const bool is_haploid = samples[sample].status == PhaseStatus::haploid;
            for_each_bit(block.alleles[0] & own, 0, [&](std::size_t bit) {
                set_bit(window.markers[first + bit]->phased.first(), sample);
            });
            for_each_bit(is_haploid ? own : block.alleles[1] & own, 0, [&](std::size_t bit) {
                Genotypes& calls = window.markers[first + bit]->phased;
                set_bit(is_haploid ? calls.haploid() : calls.second(), sample);
            });
        }
    });
}

}  // namespace imputiq::haplotype
