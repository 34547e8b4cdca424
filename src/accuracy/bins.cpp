#include "accuracy/bins.hpp"

#include "util/counts.hpp"

namespace imputiq::accuracy {

RunningMoments& RunningMoments::operator+=(const RunningMoments& other) {
    if (count_ == 0) origin_ = other.origin_;
    const double shift = other.origin_ - origin_;
    const double shifted_sum = other.sum_ + shift * static_cast<double>(other.count_);
    count_ += other.count_;
    sum_ += shifted_sum;
    squares_ += other.squares_ + shift * (other.sum_ + shifted_sum);
    return *this;
}

double RunningMoments::compute_mean() const {
    return count_ > 0 ? origin_ + sum_ / static_cast<double>(count_) : NAN;
}

double RunningMoments::compute_sd() const {
    if (count_ < 2) return NAN;
    const auto count = static_cast<double>(count_);
    return std::sqrt(std::max(0.0, squares_ - sum_ * sum_ / count) / (count - 1));
}

void AccuracyBins::add(const VariantScores& scores, std::optional<double> max_r2) {
    const int maf_bin = scores.maf_bin();
    variants_.has_truth |= scores.has_truth();
    ++(maf_bin < 0 ? variants_.monomorphic_count : variants_.binned_count);
    if (maf_bin < 0) return;
    const auto values = scores.statistics();
    const auto add_to_bin = [&values](StatisticsBin& bin) {
        ++bin.variants;
        for (std::size_t index = 0; index < values.size(); ++index) {
            bin.statistics[index].add(values[index]);
        }
    };
    variants_.has_er2 |= !std::isnan(scores.er2);
    add_to_bin(by_maf_.at(static_cast<std::size_t>(maf_bin)));
    if (!max_r2) return;
    ++variants_.with_ld_count;
    if (std::isnan(*max_r2)) return add_to_bin(untagged_);
    const auto ld_bin =
        static_cast<std::size_t>(std::max(0, find_percent_bin(std::min(*max_r2, 1.0))));
    add_to_bin(by_ld_[ld_bin]);
    if (classify_maf_bin(maf_bin) == MafClass::common) add_to_bin(common_by_ld_[ld_bin]);
}

AccuracyBins::StatisticsBin& AccuracyBins::StatisticsBin::operator+=(const StatisticsBin& other) {
    if (other.variants == 0) return *this;
    variants += other.variants;
    add_elementwise(statistics, other.statistics);
    return *this;
}

AccuracyBins& AccuracyBins::operator+=(const AccuracyBins& other) {
    add_elementwise(by_maf_, other.by_maf_);
    add_elementwise(by_ld_, other.by_ld_);
    add_elementwise(common_by_ld_, other.common_by_ld_);
    untagged_ += other.untagged_;
    variants_.binned_count += other.variants_.binned_count;
    variants_.monomorphic_count += other.variants_.monomorphic_count;
    variants_.with_ld_count += other.variants_.with_ld_count;
    variants_.has_truth |= other.variants_.has_truth;
    variants_.has_er2 |= other.variants_.has_er2;
    return *this;
}

std::vector<BinRow> AccuracyBins::make_rows() const {
    std::vector<BinRow> table;
    const auto add_rows = [&](std::string_view bin_variable, double lower, double upper,
                              const StatisticsBin& bin) {
        for (std::size_t index = 0; index < statistic_names.size(); ++index) {
            if (statistic_names[index] == "er2" && !variants_.has_er2) continue;
            const RunningMoments& values = bin.statistics[index];
            table.push_back({bin_variable, lower, upper, statistic_names[index], values.count(),
                             values.compute_mean(), values.compute_sd()});
        }
    };
    const auto add_percent_bins = [&](std::string_view bin_variable, const auto& bins) {
        for (std::size_t index = 0; index < bins.size(); ++index) {
            const auto lower = static_cast<double>(index);
            if (bins[index].variants > 0)
                add_rows(bin_variable, lower / 100, (lower + 1) / 100, bins[index]);
        }
    };
    std::array<StatisticsBin, maf_class_count> by_class;
    for (std::size_t index = 0; index < by_maf_.size(); ++index) {
        const MafClass maf_class = classify_maf_bin(static_cast<int>(index));
        by_class.at(static_cast<std::size_t>(maf_class)) += by_maf_[index];
    }
    for (std::size_t index = 0; index < maf_class_count; ++index) {
        add_rows("maf_class", maf_class_edges[index], maf_class_edges[index + 1], by_class[index]);
    }
    add_percent_bins("maf", by_maf_);
    add_percent_bins("max_r2", by_ld_);
    add_percent_bins("max_r2_common", common_by_ld_);
    if (untagged_.variants > 0) add_rows("untagged", 0, 0, untagged_);
    return table;
}

}  // namespace imputiq::accuracy
