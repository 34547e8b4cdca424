#pragma once

#include <cstdint>
#include <vector>

#include "apps/prepare/study/chunk_plan.hpp"
#include "apps/prepare/study/sample_assignment.hpp"
#include "genome/genetic_map.hpp"

namespace imputiq::prepare {

/// Checks the map, and assigns the samples.
StudyDecisions decide_study(StudySources& sources, FirstPass& first_pass, const GeneticMap& map,
                            const StudyOptions& options, Results& results);

/// The content of PREFIX.plan.json, from the `chunks` with their site counts and the size of the
/// cohort's files. Writes the folds' sample lists, and the chunks' maps if the options ask for
/// them.
Json build_plan(StudySources& sources, const SampleAssignment& assignment,
                std::vector<PlannedChunk> chunks, std::uintmax_t cohort_bytes,
                const GeneticMap& map, const StudyOptions& options, Results& results);

}  // namespace imputiq::prepare
