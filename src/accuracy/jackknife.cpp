#include "accuracy/jackknife.hpp"

#include <algorithm>

#include "util/random.hpp"

namespace imputiq::accuracy {

std::vector<std::uint8_t> assign_jackknife_groups(std::span<const std::string> names) {
    std::vector<std::pair<std::uint64_t, std::size_t>> order;
    for (std::size_t sample = 0; sample < names.size(); ++sample) {
        order.emplace_back(compute_stable_hash(names[sample]), sample);
    }
    std::ranges::sort(order);
    std::vector<std::uint8_t> jackknife_groups(names.size());
    for (std::size_t rank = 0; rank < order.size(); ++rank) {
        jackknife_groups[order[rank].second] =
            static_cast<std::uint8_t>(rank % jackknife_group_count);
    }
    return jackknife_groups;
}

void JackknifeAccumulators::reset(const JackknifeGroupSizes& sizes) {
    groups_by_ploidy_[0] = {};
    for (std::size_t group = 0; group < jackknife_group_count; ++group)
        groups_by_ploidy_[0][group].sample_count = sizes[group];
    if (has_haploids_) groups_by_ploidy_[1].fill({});
    has_haploids_ = false;
}

PloidyAccumulators JackknifeAccumulators::total() const {
    PloidyAccumulators total;
    for (std::size_t group = 0; group < jackknife_group_count; ++group) {
        if (is_all_reference(group)) {
            total[0].sample_count += groups_by_ploidy_[0][group].sample_count;
            continue;
        }
        total[0].merge(groups_by_ploidy_[0][group]);
        if (has_haploids_) total[1].merge(groups_by_ploidy_[1][group]);
    }
    return total;
}

PloidyAccumulators JackknifeAccumulators::subtract_group(std::size_t group,
                                                         PloidyAccumulators total) const {
    total[0].merge(groups_by_ploidy_[0][group], -1);
    if (has_haploids_) total[1].merge(groups_by_ploidy_[1][group], -1);
    return total;
}

}  // namespace imputiq::accuracy
