#include "ancestry/phasing/allele_assignment.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace imputiq::ancestry {
namespace {

constexpr int switch_error_iterations = 2;
// The prior of a sample's switch error rate, as a mean and a number of heterozygotes.
constexpr float prior_switch_error_rate = 0.02F;
constexpr float prior_heterozygote_count = 5;
constexpr float min_switch_error_rate = 1e-4F;
constexpr std::uint32_t max_rate_fit_markers = 2048;
constexpr float donor_rate_factor = 3;
constexpr float max_donor_switches_per_cm = 1000;

/// A segment with one pair of ancestries.
struct PhasingSegment {
    PairSegment pair;
    std::vector<copying::PhasingStep> steps;
    std::vector<std::uint32_t> heterozygotes;        ///< indices into `steps`
    std::vector<copying::HeterozygotePhase> phases;  ///< for each step

    PhasingSegment(const copying::PatternGroup& group, std::size_t lane, const PairSegment& segment,
                   const AncestryHaplotypes& haplotypes)
        : pair(segment),
          steps(copying::build_phasing_steps(group.patterns, lane, pair.markers, haplotypes.cm)) {
        for (std::uint32_t index = 0; index < steps.size(); ++index) {
            if (steps[index].heterozygous_mask == 0) continue;
            heterozygotes.push_back(index);
            const float* row =
                &haplotypes.frequencies[steps[index].marker * haplotypes.donors.size()];
            steps[index].frequencies = {row[pair.ancestries[0]], row[pair.ancestries[1]]};
        }
    }

    [[nodiscard]] bool is_mixed() const { return pair.ancestries[0] != pair.ancestries[1]; }

    void infer_phase(const AncestryHaplotypes& haplotypes, copying::DiplotypeChain& chain) {
        phases = chain.infer_phase(
            {&haplotypes.donors[pair.ancestries[0]], &haplotypes.donors[pair.ancestries[1]]},
            steps);
    }

    /// Calls `visit(step index, is_trans)` with the input's phase at each heterozygote but the
    /// first.
    void for_each_input_phase(auto visit) const {
        for (std::size_t index = 1; index < heterozygotes.size(); ++index)
            visit(heterozygotes[index], steps[heterozygotes[index]].is_alt_first() !=
                                            steps[heterozygotes[index - 1]].is_alt_first());
    }
};

/// Infers the phase of `segments` with the input's as a prior, and estimates its error rate by EM.
void correct_input_phase(std::vector<PhasingSegment>& segments, const SwapMarkers* initial_swaps,
                         const AncestryHaplotypes& haplotypes, copying::DiplotypeChain& chain) {
    float heterozygote_count = 0;
    for (const PhasingSegment& segment : segments)
        heterozygote_count += static_cast<float>(segment.heterozygotes.size());
    float error_count = initial_swaps != nullptr ? static_cast<float>(initial_swaps->size())
                                                 : prior_switch_error_rate * heterozygote_count;
    for (int iteration = 0; iteration < switch_error_iterations; ++iteration) {
        const float error_rate = std::clamp(
            (std::exchange(error_count, 0) + prior_switch_error_rate * prior_heterozygote_count) /
                (heterozygote_count + prior_heterozygote_count),
            min_switch_error_rate, 0.5F);
        for (PhasingSegment& segment : segments) {
            segment.for_each_input_phase([&](std::size_t index, bool is_trans) {
                segment.steps[index].trans_prior = is_trans ? 1 - error_rate : error_rate;
            });
            segment.infer_phase(haplotypes, chain);
            segment.for_each_input_phase([&](std::size_t index, bool is_trans) {
                const float trans = segment.phases[index].trans;
                error_count += is_trans ? 1 - trans : trans;
            });
        }
    }
}

/// Haplotypes of one ancestry are exchangeable, so there only their relative phase is decoded.
SwapMarkers decode_swaps(const std::vector<PhasingSegment>& segments) {
    SwapMarkers swaps;
    bool is_alt_first = false;
    for (const PhasingSegment& segment : segments) {
        const copying::PhasingStep* previous = nullptr;
        for (const std::uint32_t index : segment.heterozygotes) {
            const copying::PhasingStep& step = segment.steps[index];
            is_alt_first = segment.is_mixed() ? segment.phases[index].alt_first > 0.5F
                                              : is_alt_first != segment.phases[index].is_trans();
            const std::uint32_t segment_start =
                &segment == &segments.front() ? 0 : segment.pair.markers.begin;
            if ((is_alt_first != step.is_alt_first()) != (swaps.size() % 2 == 1))
                swaps.push_back(previous != nullptr ? (previous->marker + step.marker + 1) / 2
                                                    : segment_start);
            previous = &step;
        }
    }
    return swaps;
}

}  // namespace

void fit_donor_switch_rate(const copying::PatternGroup& group, const std::vector<Tracts>& tracts,
                           AncestryHaplotypes& haplotypes) {
    std::vector<std::vector<PhasingSegment>> samples(group.sample_count);
    for (std::size_t lane = 0; lane < group.sample_count; ++lane) {
        for (PairSegment pair :
             list_pair_segments(get_sample_tracts(tracts, group.first_sample + lane))) {
            pair.markers.end = std::min(pair.markers.end, max_rate_fit_markers);
            if (pair.markers.begin < pair.markers.end)
                samples[lane].emplace_back(group, lane, pair, haplotypes);
        }
    }
    copying::DiplotypeChain chain;
    const auto set_rate = [&](float rate) {
        for (copying::DonorSlots& donors : haplotypes.donors) donors.switches_per_cm = rate;
    };
    const auto compute_log2_likelihood = [&](float rate) {
        set_rate(rate);
        std::int64_t sum = 0;
        for (std::size_t lane = 0; lane < samples.size(); ++lane) {
            chain.select_sample(group.first_sample + lane, haplotypes.duplicates);
            for (PhasingSegment& segment : samples[lane]) {
                segment.infer_phase(haplotypes, chain);
                sum += chain.log2_likelihood();
            }
        }
        return sum;
    };
    float rate = copying::default_phasing_switches_per_cm;
    for (std::int64_t best = compute_log2_likelihood(rate); rate < max_donor_switches_per_cm;
         rate *= donor_rate_factor) {
        const std::int64_t next = compute_log2_likelihood(rate * donor_rate_factor);
        if (next <= std::exchange(best, next)) break;
    }
    set_rate(rate);
}

SwapMarkers assign_alleles(const copying::PatternGroup& group, std::size_t lane,
                           SampleTracts tracts, const SwapMarkers* initial_swaps,
                           const AncestryHaplotypes& haplotypes, copying::DiplotypeChain& chain) {
    const bool is_unphased = group.phase[lane] == copying::PhaseSource::inferred;
    std::vector<PhasingSegment> segments;
    for (const PairSegment& pair : list_pair_segments(tracts)) {
        if (!is_unphased && pair.ancestries[0] == pair.ancestries[1]) continue;
        if (segments.emplace_back(group, lane, pair, haplotypes).heterozygotes.empty())
            segments.pop_back();
    }
    chain.select_sample(group.first_sample + lane, haplotypes.duplicates);
    if (is_unphased) {
        for (PhasingSegment& segment : segments) segment.infer_phase(haplotypes, chain);
    } else {
        correct_input_phase(segments, initial_swaps, haplotypes, chain);
    }
    return decode_swaps(segments);
}

}  // namespace imputiq::ancestry
