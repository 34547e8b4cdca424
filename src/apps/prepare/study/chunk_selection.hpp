#pragma once

#include <vector>

#include "apps/prepare/study/chunk_plan.hpp"
#include "apps/prepare/study/sample_assignment.hpp"
#include "genome/genetic_map.hpp"

namespace imputiq::prepare {

/// The chunks of every chromosome, with their site counts still 0.
std::vector<PlannedChunk> plan_chunks(StudySources& sources, const StudyDecisions& decisions,
                                      const GeneticMap& map, const StudyOptions& options);

/// For --sample-windows: a systematic random sample of the chunks and batches, which it records in
/// the summary.
std::vector<PlannedChunk> sample_windows(std::span<const PlannedChunk> chunks,
                                         const StudyOptions& options, Results& results);

}  // namespace imputiq::prepare
