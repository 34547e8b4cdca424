#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <string>
#include <string_view>

#include "io/imputed/imputed_format.hpp"

namespace imputiq {

/// Calls `visit` on the records of the imputed file at `path` in order, until it returns true or
/// `max_record_count` records were visited. Returns whether it did return true. Records are padded
/// as by RecordChunks. A record on which `visit` throws InputError is skipped, as the main pass
/// reports it. A pipe cannot be opened again, so only `format.first_record` of one is visited.
bool search_records(const std::string& path, const ImputedFormat& format,
                    const std::function<bool(std::string_view record)>& visit,
                    std::size_t max_record_count = std::numeric_limits<std::size_t>::max());

}  // namespace imputiq
