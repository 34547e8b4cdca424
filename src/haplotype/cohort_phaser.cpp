#include "haplotype/cohort_phaser.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "haplotype/model_fit.hpp"
#include "util/parallel.hpp"

namespace imputiq::haplotype {
namespace {

struct Schedule {
    int vote_count;
    int iteration_count;  ///< Before the final one.
    std::size_t state_count;
    std::size_t final_state_count;
};
constexpr Schedule large_panel_schedule{1, 2, 128, 384};
constexpr Schedule small_panel_schedule{2, 5, 128, 384};
/// On sequence data, about half the time of small_panel_schedule for 5% more switch errors.
constexpr Schedule short_schedule{2, 3, 64, 128};
/// The templates never change, so the iteration only improves the selection of states, and the
/// imputation infers the phase itself. The r² is that of large_panel_schedule.
constexpr Schedule leave_one_out_schedule{1, 1, 64, 0};

bool needs_phasing(const TargetSample& sample) {
    return sample.status == PhaseStatus::unphased ||
           std::ranges::any_of(sample.phasings.front(), &DiplotypeBlock::missing);
}

/// Orders each column's heterozygotes by the vote of the haplotypes that match best up to there.
void phase_by_vote(const PbwtIndex& index, HaplotypeRange excluded, Diplotype& sample) {
    constexpr std::size_t depth = 6;
    constexpr float incompatible_weight = 0.05F;
    constexpr std::array side_weights{1.0F, -0.99F};  // Unequal, for where both ranks are the same.
    std::array<std::uint32_t, 2> ranks{};
    for (std::size_t column = 0; column < index.column_count(); ++column) {
        DiplotypeBlock& block = sample[column / PbwtIndex::block_columns];
        const auto row = index.haplotypes().row(column / PbwtIndex::block_columns);
        const Block heterozygous = PbwtIndex::get_key(block.heterozygous(), column);
        const Block homozygous = PbwtIndex::get_key(~block.missing, column) & ~heterozygous;
        const Block key = PbwtIndex::get_key(block.alleles[0], column);
        std::array<float, PbwtIndex::column_markers> votes{};
        for (std::size_t side = 0; side < 2 && column > 0 && heterozygous != 0; ++side) {
            const auto add_vote = [&](std::uint32_t haplotype, std::size_t distance) {
                const Block other = PbwtIndex::get_key(row[haplotype], column);
                const float weight = side_weights[side] / static_cast<float>(distance + 1) *
                                     (((other ^ key) & homozygous) == 0 ? 1 : incompatible_weight);
                for_each_bit(heterozygous, 0, [&](std::size_t bit) {
                    votes[bit] += (other >> bit & 1) != 0 ? weight : -weight;
                });
            };
            for_each_neighbor(
                index.get_order(column - 1), ranks[side], excluded,
                [](std::size_t distance) { return distance < depth; }, add_vote);
        }
        for_each_bit(heterozygous, 0, [&](std::size_t bit) {
            if ((votes[bit] > 0) != ((key >> bit & 1) != 0)) {
                block.swap_haplotypes(get_marker_bit(PbwtIndex::get_shift(column) + bit));
            }
        });
        for (std::size_t side = 0; side < 2; ++side)
            ranks[side] = index.advance_rank(column, ranks[side], block.alleles[side]);
    }
}

}  // namespace

CohortPhaser::CohortPhaser(const HaplotypeMatrix& panel, std::span<const double> markers_cm,
                           std::span<TargetSample> samples,
                           std::span<const HaplotypeRange> families, std::uint64_t seed,
                           CopyingModel& model, PhasingEffort effort,
                           std::span<SampleModel> workspaces)
    : markers_cm_(markers_cm),
      samples_(samples),
      seed_(seed),
      model_(model),
      workspaces_(workspaces),
      states_(workspaces.size()),
      copies_samples_(families.empty()),
      ranges_(std::from_range, families) {
    if (std::ranges::none_of(samples, needs_phasing)) return;
    auto haplotype_count = static_cast<std::uint32_t>(panel.haplotype_count());
    for (const TargetSample& sample : samples.first(copies_samples_ ? samples.size() : 0)) {
        ranges_.push_back({haplotype_count, sample.status == PhaseStatus::haploid ? 1U : 2U});
        haplotype_count += ranges_.back().count;
    }
    templates_ = HaplotypeMatrix(haplotype_count, panel.block_count());
    for (std::size_t block = 0; block < panel.block_count(); ++block) {
        std::ranges::copy(panel.row(block), templates_.row(block).begin());
    }

    const auto for_each_unphased = [&](auto&& update) {
        parallel_for_each(samples.size(), [&](std::size_t sample) {
            if (samples[sample].status == PhaseStatus::unphased)
                update(sample, samples[sample].phasings.front());
        });
    };
    for_each_unphased([&](std::size_t sample, Diplotype& phasing) {
        RandomGenerator random(seed_, sample);
        for (DiplotypeBlock& block : phasing)
            block.swap_haplotypes(static_cast<Block>(random.engine()()));
    });
    // The less of the templates is panel, the more iterations the samples need to agree.
    const bool has_large_panel = 2 * panel.haplotype_count() >= haplotype_count;
    const Schedule& schedule = !copies_samples_                ? leave_one_out_schedule
                               : has_large_panel               ? large_panel_schedule
                               : effort == PhasingEffort::full ? small_panel_schedule
                                                               : short_schedule;
    final_state_count_ = schedule.final_state_count;
    for (int vote = 0; vote < schedule.vote_count; ++vote) {
        if (vote == 0 && panel.haplotype_count() > 0) {
            index_.emplace(panel);
        } else {
            rebuild_index();
        }
        for_each_unphased([&](std::size_t sample, Diplotype& phasing) {
            phase_by_vote(*index_, ranges_[sample], phasing);
        });
    }
    for (int iteration = 1; iteration <= schedule.iteration_count; ++iteration) {
        rebuild_index();
        const bool is_fit_due =
            iteration == schedule.iteration_count || (iteration == 1 && model == initial_model);
        if (is_fit_due && copies_samples_) {
            model = fit_model(templates_, markers_cm, samples, ranges_, schedule.state_count, model,
                              workspaces);
        }
        parallel_for_each(samples.size(),
                          [&](std::size_t sample) { phase_sample(sample, schedule.state_count); });
    }
    rebuild_index();
}

void CohortPhaser::finish_sample(std::size_t sample) {
    if (final_state_count_ == 0) return workspaces_[get_thread_index()].discard_phase();
    phase_sample(sample, final_state_count_);
}

void CohortPhaser::rebuild_index() {
    seed_ = compute_stable_hash("iteration", seed_);
    if (!copies_samples_) return;
    for (std::size_t sample = 0; sample < samples_.size(); ++sample) {
        const Diplotype& phasing = samples_[sample].phasings.front();
        for (std::size_t block = 0; block < phasing.size(); ++block) {
            std::copy_n(phasing[block].alleles.begin(), ranges_[sample].count,
                        &templates_.row(block)[ranges_[sample].first]);
        }
    }
    index_.emplace(templates_);
}

void CohortPhaser::phase_sample(std::size_t sample, std::size_t state_count) {
    TargetSample& target = samples_[sample];
    if (!needs_phasing(target)) return;
    MosaicStates& states = states_[get_thread_index()];
    SampleModel& workspace = workspaces_[get_thread_index()];
    states.select(*index_, target.phasings, ranges_[sample], state_count);
    workspace.infer_phase(model_, states, markers_cm_, target);
    RandomGenerator random(seed_, sample);
    workspace.update_phasings(random, target);
}

}  // namespace imputiq::haplotype
