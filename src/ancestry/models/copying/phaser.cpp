#include "ancestry/models/copying/phaser.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <utility>

#include "ancestry/models/copying/phase_cache.hpp"
#include "util/parallel.hpp"
#include "util/random.hpp"

namespace imputiq::ancestry::copying {
namespace {

constexpr std::size_t max_phasing_donors = 1024;
constexpr std::size_t max_phasing_groups = 16;
constexpr int panel_phasing_iterations = 4;
constexpr int cohort_phasing_iterations = 3;

/// Writes the patterns of `windows`, which `get_pattern(w)` returns, as consecutive bits of the
/// blocks that `get_block(b)` refers to.
void concatenate_patterns(const MarkerWindows& windows, auto get_pattern, auto get_block) {
    for (std::size_t w = 0, offset = 0; w < windows.size(); offset += windows[w++].markers.size()) {
        if (windows[w].markers.empty()) continue;
        const std::size_t shift = offset % max_window_markers;
        const Words pattern = get_pattern(w);
        get_block(offset / max_window_markers) |= pattern << shift;
        if (shift + windows[w].markers.size() > max_window_markers)
            get_block(offset / max_window_markers + 1) |= pattern >> (max_window_markers - shift);
    }
}

template <class Value, class Allocator>
std::uint64_t hash_values(const std::vector<Value, Allocator>& values, std::uint64_t seed) {
    return compute_stable_hash(
        {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value)}, seed);
}

/// The key of a sample's unphased genotypes in the phase cache.
std::uint64_t hash_genotypes(std::span<const WindowPatterns> blocks, std::size_t lane,
                             std::uint64_t seed) {
    std::vector<std::uint32_t> words;
    for (const auto& [first, second, called_mask] : blocks) {
        words.insert(words.end(),
                     {first[lane] ^ second[lane], first[lane] & second[lane], called_mask[lane]});
    }
    return hash_values(words, seed);
}

void apply_trans_flags(PatternGroup& group, std::size_t lane, const std::vector<bool>& is_trans) {
    auto next = is_trans.begin();
    bool on_first = false;
    for (auto& [first, second, called_mask] : group.patterns) {
        const std::uint32_t heterozygous = first[lane] ^ second[lane];
        first[lane] &= ~heterozygous;
        for (std::uint32_t remaining = heterozygous; remaining != 0; remaining &= remaining - 1) {
            on_first = on_first != *next++;
            if (on_first) first[lane] |= 1U << std::countr_zero(remaining);
        }
        second[lane] = first[lane] ^ heterozygous;
    }
}

}  // namespace

Phaser::Phaser(const Donors& donors, std::span<const PatternGroup> cohort,
               const MarkerWindows& windows, const ModelInput& input)
    : windows_(windows), input_(input), duplicates_(donors.duplicates) {
    for (const MarkerWindow& window : windows)
        for (const std::uint32_t marker : window.markers) cm_.push_back(input.cm[marker]);
    const std::size_t panel_count = std::min(donors.panel_size(), max_phasing_donors);
    slots_ = DonorSlots(cohort.size() * group_haplotypes + panel_count, count_blocks());
    std::size_t vector = 0;
    const auto add_vector = [&](const Words& owners, auto get_pattern) {
        concatenate_patterns(windows, get_pattern, [&](std::size_t block) -> Words& {
            return slots_.patterns[block * slots_.vector_count + vector];
        });
        for (std::size_t block = 0; block < count_blocks(); ++block)
            slots_.owners[block * slots_.vector_count + vector] = owners;
        ++vector;
    };
    for (const PatternGroup& group : cohort) {
        Words owners = Words{} + DonorSlots::no_owner;
        for (std::size_t lane = 0; lane < group.sample_count; ++lane)
            if (group.ploidy(lane) == 2)
                owners[lane] = static_cast<std::uint32_t>(group.first_sample + lane);
        for (const auto haplotype : {&WindowPatterns::first, &WindowPatterns::second})
            add_vector(owners, [&](std::size_t w) { return group.patterns[w].*haplotype; });
    }
    for (std::size_t first = 0; first < panel_count; first += lane_count) {
        Words owners = Words{} + DonorSlots::no_owner;
        std::array<std::size_t, lane_count> panel_indices{};
        for (std::size_t lane = 0; lane < std::min(lane_count, panel_count - first); ++lane) {
            panel_indices[lane] = (first + lane) * donors.panel_size() / panel_count;
            owners[lane] = static_cast<std::uint32_t>(donors.panel_samples[panel_indices[lane]]);
        }
        add_vector(owners, [&](std::size_t w) {
            const DonorWindow& window = donors.windows[w];
            Words patterns{};
            for (std::size_t lane = 0; lane < lane_count; ++lane)
                patterns[lane] = window.patterns[window.panel[panel_indices[lane]]];
            return patterns;
        });
    }
    if (input.phase_cache != nullptr)
        donor_hash_ = hash_values(slots_.patterns, hash_values(cm_, 0));
}

void Phaser::phase_group(PatternGroup& group) const {
    if (slots_.owners.empty() || !std::ranges::contains(group.phase, PhaseSource::inferred)) return;
    LaneVector<WindowPatterns> blocks(count_blocks());
    for (const auto plane :
         {&WindowPatterns::first, &WindowPatterns::second, &WindowPatterns::called_mask}) {
        concatenate_patterns(
            windows_, [&](std::size_t w) { return group.patterns[w].*plane; },
            [&](std::size_t block) -> Words& { return blocks[block].*plane; });
    }
    DiplotypeChain chain;
    for (std::size_t lane = 0; lane < group.sample_count; ++lane) {
        if (group.phase[lane] != PhaseSource::inferred) continue;
        chain.select_sample(group.first_sample + lane, duplicates_);
        apply_trans_flags(group, lane, infer_trans_flags(blocks, lane, chain));
    }
}

std::vector<bool> Phaser::infer_trans_flags(std::span<const WindowPatterns> blocks,
                                            std::size_t lane, DiplotypeChain& chain) const {
    std::size_t heterozygote_count = 0;
    for (const WindowPatterns& patterns : blocks)
        heterozygote_count += std::popcount(patterns.first[lane] ^ patterns.second[lane]);
    PhaseCache* const cache = input_.phase_cache;
    const std::uint64_t key =
        cache != nullptr
            ? hash_genotypes(blocks, lane, hash_values(chain.excluded_owners(), donor_hash_))
            : 0;
    std::vector<bool> is_trans = cache != nullptr ? cache->find(key) : std::vector<bool>();
    if (is_trans.size() == heterozygote_count) return is_trans;
    const auto steps =
        build_phasing_steps(blocks, lane, {0, static_cast<std::uint32_t>(cm_.size())}, cm_);
    const auto phases = chain.infer_phase({&slots_, &slots_}, steps);
    is_trans.clear();
    for (std::size_t index = 0; index < steps.size(); ++index)
        if (steps[index].heterozygous_mask != 0) is_trans.push_back(phases[index].is_trans());
    if (cache != nullptr) cache->insert(key, is_trans);
    return is_trans;
}

Donors build_phased_panel(const ModelInput& input, const MarkerWindows& windows) {
    if (input.reference == nullptr)
        return {.ancestry_count = input.ancestry_count,
                .windows = std::vector<DonorWindow>(windows.size())};
    Donors donors = build_panel_donors(input, windows);
    if (input.reference->unphased_fraction() == 0) return donors;
    for (int iteration = 0; iteration < panel_phasing_iterations; ++iteration) {
        const Phaser phaser(donors, {}, windows, input);
        donors = build_panel_donors(input, windows,
                                    [&](PatternGroup& group) { phaser.phase_group(group); });
    }
    return donors;
}

Phaser train_phaser(const ModelInput& input, const Donors& donors, std::span<PatternGroup> groups,
                    const MarkerWindows& windows) {
    std::optional<Phaser> phaser(std::in_place, donors, groups.first(0), windows, input);
    const auto phase = [&](std::span<PatternGroup> selected) {
        parallel_for_each(selected.size(),
                          [&](std::size_t g) { phaser->phase_group(selected[g]); });
    };
    const bool needs_cohort =
        input.reference == nullptr || std::ranges::contains(input.sampled, false);
    const auto subset = groups.first(std::min(groups.size(), max_phasing_groups));
    for (int iteration = 0; needs_cohort && iteration < cohort_phasing_iterations; ++iteration) {
        phase(subset);
        phaser.emplace(donors, subset, windows, input);
    }
    phase(groups);
    return *std::move(phaser);
}

}  // namespace imputiq::ancestry::copying
