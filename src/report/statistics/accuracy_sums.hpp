#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "genome/variant_scores.hpp"

namespace imputiq::report {

/// Sums of both measures of accuracy over variants.
struct AccuracySums {
    std::int64_t variant_count = 0;
    double iqs = 0;
    double r2 = 0;

    static AccuracySums from_scores(const VariantScores& scores) {
        return {1, std::isnan(scores.iqs) ? 0 : scores.iqs, std::isnan(scores.r2) ? 0 : scores.r2};
    }

    AccuracySums& operator+=(const AccuracySums& other) {
        variant_count += other.variant_count;
        iqs += other.iqs;
        r2 += other.r2;
        return *this;
    }
};

/// Selects IQS or r2.
struct AccuracyMeasure {
    const char* column;
    const char* title;
    double AccuracySums::* sum;
};

inline constexpr AccuracyMeasure iqs_measure{"iqs", "IQS", &AccuracySums::iqs};
inline constexpr AccuracyMeasure r2_measure{"r2", "r²", &AccuracySums::r2};

using ClassAccuracySums = std::array<AccuracySums, maf_class_count>;

}  // namespace imputiq::report
