#include "accuracy/ld/window.hpp"

#include <algorithm>
#include <utility>

#include "util/parallel.hpp"

namespace imputiq::accuracy {

void LdWindow::add_site(GenotypeRecord record, std::uint64_t tag_rounds,
                        std::uint64_t target_round) {
    if (record.site.chrom != chrom_) {
        finish_chromosome();
        chrom_ = record.site.chrom;
    }
    pos_ = record.site.pos;
    if (tag_rounds != 0) {
        new_tags_.push_back({pos_, tag_rounds});
        new_calls_.push_back(record.calls);
    }
    if (target_round != 0) targets_.emplace_back(std::move(record), target_round);
}

std::vector<TargetLd> LdWindow::take_finished() {
    finish_targets_before(pos_ - window_bp_);
    const std::int64_t min_tag_pos =
        (targets_.empty() ? pos_ : targets_.front().site.pos) - window_bp_;
    while (!blocks_.empty() && blocks_.front().tags().back().pos < min_tag_pos) blocks_.pop_front();
    return std::exchange(finished_, {});
}

void LdWindow::finish_chromosome() {
    finish_targets_before(no_position);
    blocks_.clear();
}

void LdWindow::store_new_tags() {
    for (std::size_t stored_count = 0; stored_count < new_tags_.size();) {
        if (blocks_.empty() || blocks_.back().tags().size() == TagBlock::capacity) {
            blocks_.emplace_back(new_calls_[stored_count].size());
        }
        const std::size_t count = std::min(new_tags_.size() - stored_count,
                                           TagBlock::capacity - blocks_.back().tags().size());
        blocks_.back().add(std::span(new_tags_).subspan(stored_count, count),
                           std::span(new_calls_).subspan(stored_count, count));
        stored_count += count;
    }
    new_tags_.clear();
    new_calls_.clear();
}

/// Iterates over blocks in the outer loop, so that each stays in cache for all targets. The nearest
/// come first, so that few later blocks improve on the best r2.
void LdWindow::search_targets(std::size_t begin, std::span<TargetLd> results) {
    thread_local std::vector<SparseGenotypes> buffers;
    buffers.resize(std::max(buffers.size(), results.size()));
    std::vector<const SparseGenotypes*> sparse_genotypes;
    for (std::size_t index = 0; index < results.size(); ++index) {
        sparse_genotypes.push_back(&targets_[begin + index].get_sparse_genotypes(buffers[index]));
    }
    std::vector<const TagBlock*> blocks;
    for (const TagBlock& block : blocks_) blocks.push_back(&block);
    std::ranges::stable_sort(blocks, {}, [&](const TagBlock* block) {
        return std::abs(block->tags()[block->tags().size() / 2].pos - targets_[begin].site.pos);
    });
    for (const TagBlock* block : blocks) {
        for (std::size_t index = 0; index < results.size(); ++index) {
            search_block(targets_[begin + index], *sparse_genotypes[index], *block, window_bp_,
                         results[index].best);
        }
    }
    for (std::size_t index = 0; index < results.size(); ++index) {
        results[index].site = std::move(targets_[begin + index].site);
        results[index].is_monomorphic =
            sparse_genotypes[index]->sums.compute_scaled_variance() <= 0;
    }
}

void LdWindow::finish_targets_before(std::int64_t pos) {
    store_new_tags();
    const auto first_pending = std::ranges::partition_point(
        targets_, [pos](const LdTarget& target) { return target.site.pos < pos; });
    const auto finished_count = static_cast<std::size_t>(first_pending - targets_.begin());
    const std::size_t targets_per_task =
        std::clamp<std::size_t>(finished_count / (12 * get_thread_count()), 1, 256);
    finished_.resize(finished_.size() + finished_count);
    parallel_for_ranges(finished_count, targets_per_task, [&](std::size_t begin, std::size_t end) {
        search_targets(begin,
                       std::span(finished_).last(finished_count).subspan(begin, end - begin));
    });
    targets_.erase(targets_.begin(), first_pending);

    compacted_count_ -= std::min(compacted_count_, finished_count);
    const std::size_t new_count = targets_.size() - compacted_count_;
    parallel_for_ranges(new_count, new_count / (8 * get_thread_count()) + 1,
                        [&](std::size_t begin, std::size_t end) {
                            for (std::size_t index = begin; index < end; ++index)
                                targets_[compacted_count_ + index].compact_genotypes();
                        });
    compacted_count_ = targets_.size();
}

}  // namespace imputiq::accuracy
