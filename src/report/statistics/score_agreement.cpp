#include "report/statistics/score_agreement.hpp"

#include <algorithm>
#include <cmath>

#include "report/statistics/cutoffs.hpp"
#include "report/table.hpp"

namespace imputiq::report {

void ScoreAgreement::add(const VariantScores& scores, double recomputed) {
    // Rounding and the estimators themselves put valid scores slightly outside [0, 1].
    constexpr double range_tolerance = 0.05;
    const double reported = scores.reported;
    if (std::isnan(reported) || !(scores.imputed_maf > 0)) return;
    ++variant_count;
    const bool is_concordant = std::abs(reported - recomputed) <= max_difference;
    if (!is_concordant && (reported < -range_tolerance || reported > 1 + range_tolerance)) {
        ++out_of_range_count;
    }
    if (std::isnan(recomputed) || 100 * std::max(reported, recomputed) < customary_cutoffs.front())
        return;
    ++compared_count;
    if (!is_concordant) ++discordant_count;
}

ScoreAgreement& ScoreAgreement::operator+=(const ScoreAgreement& other) {
    variant_count += other.variant_count;
    out_of_range_count += other.out_of_range_count;
    compared_count += other.compared_count;
    discordant_count += other.discordant_count;
    return *this;
}

bool ScoreAgreement::is_out_of_range() const {
    return compute_fraction(out_of_range_count, variant_count) > 0.01;
}

bool ScoreAgreement::is_discordant() const {
    // Beagle 4.1's DR2 is valid, and differs at singletons: about a tenth of the compared variants.
    return compute_fraction(discordant_count, compared_count) > 0.2;
}

}  // namespace imputiq::report
