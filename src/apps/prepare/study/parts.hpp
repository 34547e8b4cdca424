#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include "apps/prepare/study/sources.hpp"

namespace imputiq::prepare {

/// Consecutive chromosomes of a study, which one task reads.
struct StudyPart {
    std::string name;
    std::size_t first_chromosome = 0;  ///< An index into the study's chromosomes.
    std::size_t chromosome_count = 0;
    std::set<std::size_t> cohort_files;
    std::set<std::size_t> panel_files;
    std::set<std::string> keys;  ///< Of its chromosomes, in cohort and panel.
};

/// One part for each chromosome. Consecutive small scaffolds share a part, as do the chromosomes of
/// a file without an index, which every part would have to decompress.
std::vector<StudyPart> split_into_parts(StudySources& sources, const StudyFileScans& scans,
                                        const StudyOptions& options);

}  // namespace imputiq::prepare
