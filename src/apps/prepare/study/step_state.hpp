#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "apps/prepare/study/chunk_plan.hpp"
#include "apps/prepare/study/parts.hpp"
#include "apps/prepare/study/sample_assignment.hpp"

namespace imputiq::prepare {

struct StudyLayout {
    StudyFileScans files;
    std::vector<StudyPart> parts;
};

struct WrittenPart {
    std::vector<ChunkSiteCounts> chunks;
    std::uintmax_t cohort_bytes = 0;
};

/// Writes PREFIX.state, by which one step of a scattered study passes its result to later ones.
/// `State` is GenotypeFiles::FileScan, StudyLayout, ChromosomeScan, StudyDecisions or WrittenPart.
template <class State>
void write_state(const State& state, Results& results);

/// Throws InputError if the state under `prefix` is not a `State` of this version.
template <class State>
State read_state(const std::string& prefix);

}  // namespace imputiq::prepare
