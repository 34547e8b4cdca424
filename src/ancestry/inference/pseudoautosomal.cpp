#include "ancestry/inference/pseudoautosomal.hpp"

#include <algorithm>
#include <ranges>
#include <set>
#include <span>
#include <utility>

#include "util/bits.hpp"

namespace imputiq::ancestry {
namespace {

/// One haplotype of a BatchAncestry.
struct HaplotypeView {
    const BatchAncestry& batch_ancestry;
    std::size_t haplotype;
    std::size_t ancestry_count;

    [[nodiscard]] const std::uint8_t* get_percentages(std::uint32_t marker) const {
        const auto& [step_ends, percent] = batch_ancestry.posteriors;
        const auto step = static_cast<std::size_t>(std::ranges::upper_bound(step_ends, marker) -
                                                   step_ends.begin());
        return &percent[(step * batch_ancestry.haplotypes.size() + haplotype) * ancestry_count];
    }

    /// The mean posterior of the ancestry of `tract` over `range`.
    [[nodiscard]] float compute_mean_probability(const Tract& tract, MarkerRange range) const {
        if (batch_ancestry.posteriors.ends.empty()) return tract.probability;
        double sum = 0;
        for (std::uint32_t marker = range.begin; marker < range.end; ++marker)
            sum += get_percentages(marker)[tract.ancestry];
        return static_cast<float>(sum / 100 / (range.end - range.begin));
    }

    /// Extends `tracts` up to the marker `end`.
    void extend_tracts(Tracts& tracts, std::uint32_t end) const {
        for (Tract tract : batch_ancestry.haplotypes[haplotype]) {
            const MarkerRange range{tracts.empty() ? 0 : tracts.back().end,
                                    std::min(tract.end, end)};
            if (range.end <= range.begin) continue;
            tract.end = range.end;
            tract.probability = compute_mean_probability(tract, range);
            tracts.push_back(tract);
        }
    }
};

/// Grid steps are split at the bounds of `haploid_markers`, so that each has one ploidy.
AncestryPosteriors splice_posteriors(const BatchAncestry& batch_ancestry,
                                     const BatchAncestry& pseudoautosomal_ancestry,
                                     std::uint64_t haploid_samples, MarkerRange haploid_markers,
                                     std::size_t ancestry_count) {
    std::set<std::uint32_t> step_ends(batch_ancestry.posteriors.ends.begin(),
                                      batch_ancestry.posteriors.ends.end());
    step_ends.insert({haploid_markers.begin, haploid_markers.end});
    step_ends.erase(0);
    AncestryPosteriors spliced{{step_ends.begin(), step_ends.end()}};
    for (const std::uint32_t end : step_ends) {
        for (std::size_t haplotype = 0; haplotype < batch_ancestry.haplotypes.size(); ++haplotype) {
            const bool is_pseudoautosomal =
                (haploid_samples >> haplotype / 2 & 1) != 0 && !haploid_markers.contains(end - 1);
            const auto* percents =
                HaplotypeView{is_pseudoautosomal ? pseudoautosomal_ancestry : batch_ancestry,
                              haplotype, ancestry_count}
                    .get_percentages(end - 1);
            spliced.percent.append_range(std::span(percents, ancestry_count));
        }
    }
    return spliced;
}

}  // namespace

void mask_pseudoautosomal(SampleBatch& batch, MarkerRange haploid_markers) {
    for (std::size_t marker = 0; batch.haploid != 0 && marker < batch.calls.size(); ++marker) {
        if (haploid_markers.contains(marker)) continue;
        batch.calls[marker].first &= ~batch.haploid;
        batch.calls[marker].missing |= batch.haploid;
    }
}

void splice_pseudoautosomal(BatchAncestry& batch_ancestry,
                            const BatchAncestry& pseudoautosomal_ancestry,
                            std::uint64_t haploid_samples, MarkerRange haploid_markers,
                            std::size_t ancestry_count) {
    const std::uint32_t marker_count = batch_ancestry.haplotypes.front().back().end;
    for_each_bit(haploid_samples, 0, [&](std::size_t sample) {
        // The first haplotype is read for both, so it is replaced last.
        for (const std::size_t haplotype : {2 * sample + 1, 2 * sample}) {
            const HaplotypeView pseudoautosomal_view{pseudoautosomal_ancestry, haplotype,
                                                     ancestry_count};
            Tracts tracts;
            pseudoautosomal_view.extend_tracts(tracts, haploid_markers.begin);
            HaplotypeView{batch_ancestry, 2 * sample, ancestry_count}.extend_tracts(
                tracts, haploid_markers.end);
            pseudoautosomal_view.extend_tracts(tracts, marker_count);
            batch_ancestry.haplotypes[haplotype] = std::move(tracts);
        }
    });
    const auto is_pseudoautosomal_event = [&](const Recombination& event) {
        return (haploid_samples >> event.haplotype / 2 & 1) != 0 &&
               !haploid_markers.contains(event.marker);
    };
    std::erase_if(batch_ancestry.recombinations, is_pseudoautosomal_event);
    batch_ancestry.recombinations.append_range(pseudoautosomal_ancestry.recombinations |
                                               std::views::filter(is_pseudoautosomal_event));
    if (!batch_ancestry.posteriors.ends.empty())
        batch_ancestry.posteriors =
            splice_posteriors(batch_ancestry, pseudoautosomal_ancestry, haploid_samples,
                              haploid_markers, ancestry_count);
}

}  // namespace imputiq::ancestry
