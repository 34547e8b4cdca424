#include "report/statistics/batch_accumulator.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "accuracy/excluded_sites.hpp"
#include "util/counts.hpp"

namespace imputiq::report {

BlockSums& BlockSums::operator+=(const BlockSums& other) {
    add_elementwise(truth, other.truth);
    add_elementwise(shared, other.shared);
    return *this;
}

SiteTotals& SiteTotals::operator+=(const SiteTotals& other) {
    imputed_count += other.imputed_count;
    truth_count += other.truth_count;
    probability_count += other.probability_count;
    reported_count += other.reported_count;
    hard_call_count += other.hard_call_count;
    uncertain_count += other.uncertain_count;
    max_sample_count = std::max(max_sample_count, other.max_sample_count);
    max_allele_count = std::max(max_allele_count, other.max_allele_count);
    polymorphic_genotype_count += other.polymorphic_genotype_count;
    all_heterozygous_count += other.all_heterozygous_count;
    info_agreement += other.info_agreement;
    allelic_r2_agreement += other.allelic_r2_agreement;
    polymorphic += other.polymorphic;
    singletons += other.singletons;
    for (const auto& [reason, by_class] : other.excluded_by_reason)
        add_elementwise(excluded_by_reason[reason], by_class);
    return *this;
}

void BatchAccumulator::add_to_truth(MafClass maf_class, const AlleleCount& truth,
                                    const AccuracySums& sums) {
    block.truth[std::to_underlying(maf_class)] += sums;
    if (truth.minor() == 1 && maf_class == MafClass::rare) singletons += sums;
}

void BatchAccumulator::add_imputed(VariantScores& scores, double min_iqs, DensityGrids& densities) {
    uncertain_count += scores.info < 1 ? 1 : 0;
    scores.info = adjust_score_for_means(scores.info, scores.imputed_maf);
    scores.reported = adjust_score_for_means(scores.reported, scores.imputed_maf);
    ++imputed_count;
    probability_count += std::isnan(scores.info) ? 0 : 1;
    reported_count += std::isnan(scores.reported) ? 0 : 1;
    hard_call_count += scores.n > 0 && std::isnan(scores.info) ? 1 : 0;
    max_sample_count = std::max(max_sample_count, scores.n);
    info_agreement.add(scores, scores.info);
    allelic_r2_agreement.add(scores, scores.beagle_r2);
    if (!scores.has_truth()) return;
    max_allele_count =
        std::max(max_allele_count, scores.minor.total > 0 ? scores.minor.total : 2 * scores.n);
    ++truth_count;
    const MafClass maf_class = scores.maf_class();
    const bool is_polymorphic = maf_class != MafClass::none;
    double accuracy = std::isnan(scores.iqs) ? scores.r2 : scores.iqs;
    if (is_polymorphic) polymorphic_genotype_count += scores.n;
    if (is_polymorphic && std::isnan(accuracy)) {
        ++all_heterozygous_count;
        accuracy = scores.concordance;
    } else if (is_polymorphic) {
        polymorphic += AccuracySums::from_scores(scores);
        add_to_truth(maf_class, scores.minor, AccuracySums::from_scores(scores));
        windows.get_window(scores.site.pos).untyped[std::to_underlying(maf_class)] +=
            AccuracySums::from_scores(scores);
        densities.add(scores);
    }
    // A filter can use only the imputed MAF, so a variant imputed as monomorphic is rare.
    const int imputed_bin = scores.imputed_maf > 0 ? find_percent_bin(scores.imputed_maf) : 0;
    const auto class_index = static_cast<std::size_t>(classify_maf_bin(imputed_bin));
    const OutcomeCounts outcome{1, is_polymorphic && accuracy >= min_iqs ? 1 : 0,
                                is_polymorphic ? 0 : 1};
    by_reported[class_index].add(scores.reported, outcome);
    by_info[class_index].add(scores.info, outcome);
}

void BatchAccumulator::add_excluded(std::int64_t pos, const AlleleCount& truth,
                                    std::string_view reason) {
    const MafClass maf_class = truth.maf_class();
    auto entry = excluded_by_reason.find(reason);
    if (entry == excluded_by_reason.end())
        entry = excluded_by_reason.try_emplace(std::string(reason)).first;
    ++entry->second[std::to_underlying(maf_class)];
    const bool is_typed = reason == accuracy::typed_reason;
    if (is_typed) ++windows.get_window(pos).typed_count;
    const std::optional<double> score = accuracy::get_fixed_score(reason);
    if (!score || maf_class == MafClass::none) return;
    const AccuracySums sums{1, *score, *score};
    add_to_truth(maf_class, truth, sums);
    if (!is_typed) windows.get_window(pos).untyped[std::to_underlying(maf_class)] += sums;
}

}  // namespace imputiq::report
