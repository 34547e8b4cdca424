#include "ancestry/phasing/cohort_phase.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <ranges>
#include <utility>

#include "ancestry/models/allele_counts.hpp"
#include "ancestry/models/copying/phaser.hpp"
#include "ancestry/phasing/allele_assignment.hpp"
#include "ancestry/phasing/donor_slots.hpp"
#include "util/parallel.hpp"

namespace imputiq::ancestry {
namespace {

constexpr std::size_t max_phase_donor_batches = 4;

/// Window w has every marker from 32 * w.
copying::MarkerWindows split_into_complete_windows(std::size_t marker_count) {
    copying::MarkerWindows windows;
    for (const auto markers : std::views::iota(0U, static_cast<std::uint32_t>(marker_count)) |
                                  std::views::chunk(copying::max_window_markers))
        windows.push_back({markers.back() + 1, {std::from_range, markers}});
    return windows;
}

void swap_patterns(copying::PatternGroup& group, std::size_t lane, const SwapMarkers& swaps) {
    auto swap = swaps.begin();
    std::uint32_t mask = 0;
    for (std::size_t w = 0; w < group.patterns.size(); ++w) {
        mask = (swap - swaps.begin()) % 2 == 0 ? 0 : ~0U;
        for (; swap != swaps.end() && *swap / copying::max_window_markers == w; ++swap)
            mask ^= ~0U << *swap % copying::max_window_markers;
        auto& [first, second, called_mask] = group.patterns[w];
        const std::uint32_t difference = (first[lane] ^ second[lane]) & mask;
        first[lane] ^= difference;
        second[lane] ^= difference;
    }
}

std::vector<Word> find_unphased_samples(const GenotypeStore& cohort, std::size_t marker_count) {
    std::vector<Word> samples(cohort.batch_count());
    if (!cohort.has_unphased_input()) return samples;
    const copying::MarkerWindows windows = split_into_complete_windows(marker_count);
    parallel_for_each(samples.size(), [&](std::size_t index) {
        const SampleBatch batch = cohort.load_with_input_phase(index);
        for (std::size_t g = 0; g < copying::count_groups(batch); ++g) {
            const copying::PatternGroup group = copying::pack_group(batch, g, windows);
            for (std::size_t lane = 0; lane < group.sample_count; ++lane)
                set_bit(samples, group.first_sample + lane,
                        group.phase[lane] == copying::PhaseSource::inferred);
        }
    });
    return samples;
}

/// Assigns the alleles of a cohort to its tracts, with a subset of the cohort as further donors.
class AlleleAssigner {
public:
    AlleleAssigner(const ChromosomeData& chromosome, const CohortCalls& calls,
                   const std::vector<SwapMarkers>* initial_swaps, int iteration_count)
        : input_(chromosome.model_input),
          cohort_(*chromosome.cohort),
          tracts_(calls.haplotypes),
          initial_swaps_(initial_swaps),
          windows_(split_into_complete_windows(input_.marker_count())),
          donors_(copying::build_phased_panel(input_, windows_)),
          haplotypes_{.cm = input_.cm, .duplicates = donors_.duplicates} {
        for (const AlleleCounts& counts : add_counts(calls.counts, input_.panel_counts))
            haplotypes_.frequencies.push_back(estimate_frequency(counts));
        std::vector<copying::PatternGroup> groups;
        for (const std::size_t index : select_training_batches(cohort_, max_phase_donor_batches)) {
            const SampleBatch batch = cohort_.load_with_input_phase(index);
            for (std::size_t g = 0; g < copying::count_groups(batch); ++g)
                groups.push_back(copying::pack_group(batch, g, windows_));
        }
        select_donors(groups, false);
        for (int iteration = 0; iteration < iteration_count; ++iteration) {
            std::vector<copying::PatternGroup> assigned_groups = groups;
            parallel_for_each(assigned_groups.size(),
                              [&](std::size_t g) { assign_group(assigned_groups[g]); });
            select_donors(assigned_groups, true);
        }
    }

    void assign_batch(std::size_t index, CohortPhase& phase) {
        const SampleBatch batch = cohort_.load_with_input_phase(index);
        std::vector<std::array<std::uint32_t, 2>> patterns(windows_.size() * batch.sample_count);
        parallel_for_each(copying::count_groups(batch), [&](std::size_t g) {
            copying::PatternGroup group = copying::pack_group(batch, g, windows_);
            auto swaps = assign_group(group);
            for (std::size_t lane = 0; lane < group.sample_count; ++lane) {
                if (group.phase[lane] != copying::PhaseSource::inferred)
                    phase.allele_swaps[group.first_sample + lane] = std::move(swaps[lane]);
                for (std::size_t w = 0; w < windows_.size(); ++w)
                    patterns[w * batch.sample_count + g * lane_count + lane] = {
                        group.patterns[w].first[lane], group.patterns[w].second[lane]};
            }
        });
        if (phase.is_input_phased()) return;
        const std::vector ends(std::from_range,
                               std::views::transform(windows_, &copying::MarkerWindow::end));
        const std::scoped_lock lock(store_mutex_);
        phase.haplotypes->add(index, ends, std::as_bytes(std::span(patterns)));
    }

private:
    /// Converts `group` to the phase of its tracts, and returns each lane's swaps.
    std::array<SwapMarkers, lane_count> assign_group(copying::PatternGroup& group) const {
        std::array<SwapMarkers, lane_count> swaps;
        copying::DiplotypeChain chain;
        for (std::size_t lane = 0; lane < group.sample_count; ++lane) {
            const std::size_t sample = group.first_sample + lane;
            swaps[lane] =
                assign_alleles(group, lane, get_sample_tracts(tracts_, sample),
                               initial_swaps_ != nullptr ? &(*initial_swaps_)[sample] : nullptr,
                               haplotypes_, chain);
            swap_patterns(group, lane, swaps[lane]);
        }
        return swaps;
    }

    /// Until its alleles are assigned, only a phased sample's segments of one ancestry are usable.
    [[nodiscard]] copying::DonorLabels label_windows(const copying::PatternGroup& group,
                                                     bool is_assigned) const {
        copying::DonorLabels labels(windows_.size());
        for (auto& window_labels : labels) window_labels.fill(copying::no_ancestry);
        for (std::size_t lane = 0; lane < group.sample_count; ++lane) {
            for (const auto& [markers, pair] :
                 list_pair_segments(get_sample_tracts(tracts_, group.first_sample + lane))) {
                if (!is_assigned &&
                    (pair[0] != pair[1] || group.phase[lane] == copying::PhaseSource::inferred))
                    continue;
                // A window has the labels of its first marker.
                for (std::size_t w = (markers.begin + copying::max_window_markers - 1) /
                                     copying::max_window_markers;
                     w * copying::max_window_markers < markers.end; ++w)
                    std::ranges::copy(pair, &labels[w][2 * lane]);
            }
        }
        return labels;
    }

    void select_donors(const std::vector<copying::PatternGroup>& groups, bool is_assigned) {
        std::vector<copying::DonorLabels> labels;
        for (const copying::PatternGroup& group : groups)
            labels.push_back(label_windows(group, is_assigned));
        copying::set_cohort_donors(donors_, input_, windows_, groups, labels);
        haplotypes_.donors.assign(input_.ancestry_count, {});
        parallel_for_each(input_.ancestry_count, [&](std::size_t ancestry) {
            haplotypes_.donors[ancestry] = assign_donor_slots(donors_, ancestry);
        });
        fit_donor_switch_rate(groups.front(), tracts_, haplotypes_);
    }

    const ModelInput& input_;
    const GenotypeStore& cohort_;
    const std::vector<Tracts>& tracts_;
    const std::vector<SwapMarkers>* initial_swaps_;  ///< by sample, or null
    copying::MarkerWindows windows_;
    copying::Donors donors_;
    AncestryHaplotypes haplotypes_;
    std::mutex store_mutex_;
};

/// How often unphased donors are phased. Without a panel they have only each other to copy from.
int count_unphased_iterations(const ModelInput& input, const PhasingOptions& options) {
    if (input.reference == nullptr || std::ranges::contains(input.sampled, false)) return 3;
    return options.needs_alleles ? 2 : 1;
}

SwapMarkers remove_switch_errors(CohortCalls& calls, std::size_t sample) {
    const SampleTracts tracts = get_sample_tracts(calls.haplotypes, sample);
    SwapMarkers swaps = find_switch_errors(tracts);
    if (swaps.empty()) return swaps;
    std::ranges::move(swap_tracts(tracts, swaps), &calls.haplotypes[2 * sample]);
    for (Recombination& event : calls.recombinations[sample])
        event.haplotype ^= is_swapped_at(swaps, event.marker) ? 1 : 0;
    return swaps;
}

}  // namespace

CohortPhase correct_phase(const ChromosomeData& chromosome, CohortCalls& calls,
                          const PhasingOptions& options) {
    const GenotypeStore& cohort = *chromosome.cohort;
    CohortPhase phase{.unphased_samples =
                          find_unphased_samples(cohort, chromosome.model_input.marker_count())};
    for (std::size_t sample = 0; sample < cohort.size(); ++sample)
        phase.model_swaps.push_back(remove_switch_errors(calls, sample));
    phase.allele_swaps = phase.model_swaps;
    const bool has_unphased = has_any_bit(phase.unphased_samples);
    if (has_unphased)
        phase.haplotypes =
            std::make_unique<MarkerRowStore>(options.scratch_path, cohort.batch_count());
    if (has_unphased || options.needs_alleles || !options.has_ordered_calls) {
        AlleleAssigner assigner(
            chromosome, calls, options.has_ordered_calls ? &phase.model_swaps : nullptr,
            has_unphased ? count_unphased_iterations(chromosome.model_input, options) : 1);
        parallel_for_each(cohort.batch_count(),
                          [&](std::size_t index) { assigner.assign_batch(index, phase); });
    }
    if (!has_unphased)
        phase.msp_swaps = options.has_ordered_calls ? phase.model_swaps : phase.allele_swaps;
    return phase;
}

}  // namespace imputiq::ancestry
