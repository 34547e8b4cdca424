#pragma once

#include <cstdint>
#include <string>

#include "io/imputed/imputed_format.hpp"

namespace imputiq {

/// The most informative value type in an imputed file. One record is ambiguous: PLINK 2 writes only
/// GT if all dosages are integers, and converters write hard calls as probabilities 0 and 1.
enum class ImputedContent : std::uint8_t { unknown, hard_calls, dosages, probabilities };

/// From the first record that has dosages or a fractional probability, if one is near the start.
ImputedContent detect_content(const std::string& path, const ImputedFormat& format);

/// Sets `dosage_only` and `hard_calls_only` of a record that has no dosage or fractional
/// probability of its own from the `content` of its file.
void apply_content(ImputedContent content, ImputedRecord& record);

}  // namespace imputiq
