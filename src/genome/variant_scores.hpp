#pragma once

#include <array>
#include <cmath>
#include <string_view>

#include "genome/frequency.hpp"
#include "genome/site.hpp"

namespace imputiq {

/// The statistics that are binned, in the order of the variants table.
inline constexpr std::array<std::string_view, 7> statistic_names{
    "iqs", "r2", "concordance", "beagle_r2", "info", "reported", "er2"};

/// One row of the variants table. An undefined value is NaN.
struct VariantScores {
    Site site;
    std::int64_t n = 0;
    double maf = NAN;
    double imputed_maf = NAN;
    double iqs = NAN;
    double r2 = NAN;
    double concordance = NAN;
    double beagle_r2 = NAN;
    double info = NAN;
    double reported = NAN;
    double er2 = NAN;
    AlleleCount minor;  ///< The truth's minor alleles; a total of 0 where they are not known.

    [[nodiscard]] bool has_truth() const { return !std::isnan(maf); }

    /// The bin of the truth's MAF, or of `imputed_maf` without truth; -1 if monomorphic.
    [[nodiscard]] int maf_bin() const {
        if (minor.total > 0) return minor.maf_bin();
        const double frequency = has_truth() ? maf : imputed_maf;
        return std::isnan(frequency) ? -1 : find_percent_bin(std::min(frequency, 0.5));
    }
    [[nodiscard]] MafClass maf_class() const { return classify_maf_bin(maf_bin()); }

    /// The values of statistic_names as they enter means, figures and cut-offs.
    [[nodiscard]] std::array<double, statistic_names.size()> statistics() const {
        return {iqs,
                r2,
                concordance,
                beagle_r2,
                adjust_score_for_means(info, imputed_maf),
                adjust_score_for_means(reported, imputed_maf),
                er2};
    }
};

}  // namespace imputiq
