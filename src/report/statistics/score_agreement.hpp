#pragma once

#include <cstdint>

#include "genome/variant_scores.hpp"

namespace imputiq::report {

enum class ScoreStatus : std::uint8_t { consistent, out_of_range, discordant };

/// Compares the imputer's reported score with one that was recomputed from its probabilities.
struct ScoreAgreement {
    static constexpr double max_difference = 0.2;

    std::int64_t variant_count = 0;  ///< With a reported score and an `imputed_maf` above 0.
    std::int64_t out_of_range_count = 0;
    std::int64_t compared_count = 0;  ///< Either score passes the customary cut-off.
    std::int64_t discordant_count = 0;

    /// `recomputed` is NaN where the record has no probabilities.
    void add(const VariantScores& scores, double recomputed);
    ScoreAgreement& operator+=(const ScoreAgreement& other);

    [[nodiscard]] bool is_out_of_range() const;
    [[nodiscard]] bool is_discordant() const;
};

}  // namespace imputiq::report
