#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>

namespace imputiq {

/// Rare is MAF in (0, 1%], low (1%, 5%], common above. A monomorphic variant has `none`.
enum class MafClass : std::uint8_t { rare, low, common, none };

inline constexpr std::size_t maf_class_count = 3;
inline constexpr std::array<std::string_view, maf_class_count> maf_class_names{"rare", "low",
                                                                               "common"};
inline constexpr std::array<double, maf_class_count + 1> maf_class_edges{0, 0.01, 0.05, 0.5};

/// Bins are 0.01 wide and closed on the right: bin k is (k/100, (k+1)/100], and 0 has bin -1. This
/// function is for fractions whose allele counts are unknown.
inline int find_percent_bin(double fraction) {
    constexpr double tolerance = 1e-9;  // 0.07 * 100 is just above 7.
    return fraction <= 0 ? -1
                         : std::max(0, static_cast<int>(std::ceil(fraction * 100 - tolerance)) - 1);
}

constexpr MafClass classify_maf_bin(int bin) {
    if (bin < 0) return MafClass::none;
    if (bin < 1) return MafClass::rare;
    return bin < 5 ? MafClass::low : MafClass::common;
}

/// ALT alleles among called alleles. A haploid call counts once.
struct AlleleCount {
    std::int64_t alt = 0;
    std::int64_t total = 0;

    [[nodiscard]] constexpr std::int64_t minor() const { return std::min(alt, total - alt); }
    [[nodiscard]] constexpr bool is_alt_major() const { return 2 * alt > total; }
    [[nodiscard]] double maf() const {
        return total > 0 ? static_cast<double>(minor()) / static_cast<double>(total) : NAN;
    }
    [[nodiscard]] constexpr int maf_bin() const {
        return minor() > 0 ? static_cast<int>((100 * minor() - 1) / total) : -1;
    }
    [[nodiscard]] constexpr MafClass maf_class() const { return classify_maf_bin(maf_bin()); }
};

/// `info` and `reported` count 0 if `imputed_maf` is 0: their conventional 1 would inflate means.
inline double adjust_score_for_means(double score, double imputed_maf) {
    return imputed_maf == 0 && !std::isnan(score) ? 0 : score;
}

}  // namespace imputiq
