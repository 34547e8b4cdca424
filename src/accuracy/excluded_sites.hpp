#pragma once

#include <optional>
#include <string_view>

namespace imputiq::accuracy {

/// Values of the `reason` column of the excluded table.
inline constexpr std::string_view typed_reason = "typed";
inline constexpr std::string_view not_imputed_reason = "not_imputed";

/// The IQS and r2 that an excluded site contributes to means over all variants that are polymorphic
/// in the truth. Empty if sites with this `reason` are not in those means.
constexpr std::optional<double> get_fixed_score(std::string_view reason) {
    if (reason == typed_reason) return 1;
    if (reason == not_imputed_reason) return 0;
    return std::nullopt;
}

}  // namespace imputiq::accuracy
