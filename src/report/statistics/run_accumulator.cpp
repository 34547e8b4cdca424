#include "report/statistics/run_accumulator.hpp"

#include <algorithm>
#include <numeric>

#include "util/counts.hpp"

namespace imputiq::report {

void ScoreFolds::close_block(std::size_t fold) {
    for (std::size_t class_index = 0; class_index < maf_class_count; ++class_index)
        folds[class_index][fold] += open_block[class_index];
    open_block = {};
}

void RunAccumulator::start_chromosome(const std::string& name) {
    overview_windows.start_chromosome(name);
    detail_windows.start_chromosome(name);
}

void RunAccumulator::add(const BatchAccumulator& batch) {
    *this += batch;
    open_block += batch.block;
    add_elementwise(by_reported.open_block, batch.by_reported);
    add_elementwise(by_info.open_block, batch.by_info);
    overview_windows.add(batch.windows);
    detail_windows.add(batch.windows);
}

void RunAccumulator::close_block(bool join_previous) {
    if (!join_previous) blocks.emplace_back();
    blocks.back() += open_block;
    open_block = {};
    const std::size_t fold = (blocks.size() - 1) % validation_fold_count;
    by_reported.close_block(fold);
    by_info.close_block(fold);
}

ClassAccuracySums RunAccumulator::sum_blocks(ClassAccuracySums BlockSums::* sums_member) const {
    ClassAccuracySums sums{};
    for (const BlockSums& block : blocks) add_elementwise(sums, block.*sums_member);
    return sums;
}

std::size_t RunAccumulator::count_nonempty_blocks() const {
    const auto is_nonempty = [](const BlockSums& block) {
        return std::ranges::any_of(block.truth,
                                   [](const auto& sums) { return sums.variant_count > 0; });
    };
    return static_cast<std::size_t>(std::ranges::count_if(blocks, is_nonempty));
}

std::int64_t RunAccumulator::count_excluded(std::string_view reason) const {
    const auto entry = excluded_by_reason.find(reason);
    return entry == excluded_by_reason.end()
               ? 0
               : std::reduce(entry->second.begin(), entry->second.end());
}

}  // namespace imputiq::report
