#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace imputiq::ancestry {

struct SampleResiduals;

/// The moments of the shift (see BlockResidual) over the tracts of one called ancestry. All members
/// are sums, so chromosomes are pooled by addition.
struct ShiftMoments {
    double length_cm = 0;
    double relearned_cm = 0;  ///< the part on chromosomes where the model relearned the ancestry
    double information = 0;
    double score = 0;
    double score_variance = 0;
    double squared_residuals = 0;
    double lag_information = 0;
    double lag_product = 0;  ///< of the residuals of a sample's blocks 3 to 8 cM apart
    double lag_product_variance = 0;

    ShiftMoments& operator+=(const ShiftMoments& other);

    [[nodiscard]] double get_mean_shift() const { return score / information; }

    /// The variance of a score with unit information.
    [[nodiscard]] double get_dispersion() const { return squared_residuals / information; }
};

/// Calls `visit(name, member)` for each member.
void visit_fields(ShiftMoments& moments, auto visit) {
    visit("length_cm", moments.length_cm);
    visit("relearned_cm", moments.relearned_cm);
    visit("information", moments.information);
    visit("score", moments.score);
    visit("score_variance", moments.score_variance);
    visit("squared_residuals", moments.squared_residuals);
    visit("lag_information", moments.lag_information);
    visit("lag_product", moments.lag_product);
    visit("lag_product_variance", moments.lag_product_variance);
}

/// The moments of each ancestry, over the `samples` whose flag equals `is_homozygous`.
[[nodiscard]] std::vector<ShiftMoments> compute_shift_moments(
    std::span<const SampleResiduals> samples, std::size_t ancestry_count, bool is_homozygous);

/// The part of one called ancestry that is from a source without a panel.
struct MissingSource {
    double fraction = 0;
    double shift = 0;
    /// The source is the whole ancestry and the model has learned it, so its tracts are valid.
    bool is_relearned = false;
};

/// A proxy panel shifts all of its tracts slightly; a missing source shifts some of them far, which
/// correlates the residuals along a tract. This fits a mixture of unshifted and shifted tracts to
/// each ancestry's moments. `fst` has the mean between each ancestry's panel and the others.
[[nodiscard]] std::vector<MissingSource> estimate_missing_sources(
    std::span<const ShiftMoments> moments, std::span<const double> fst);

/// Whether `shift` is too large for a proxy panel.
[[nodiscard]] bool is_distant_shift(double shift, double fst);

}  // namespace imputiq::ancestry
