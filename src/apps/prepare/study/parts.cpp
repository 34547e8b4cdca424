#include "apps/prepare/study/parts.hpp"

#include <algorithm>
#include <span>

#include "apps/prepare/study/chunk_plan.hpp"
#include "util/format.hpp"

namespace imputiq::prepare {
namespace {

void add_part_files(StudySources& sources, const StudyChromosome& chromosome, StudyPart& part) {
    part.cohort_files.insert_range(sources.cohort().find_file_indices(chromosome.cohort_keys));
    if (sources.panel())
        part.panel_files.insert_range(sources.panel()->find_file_indices(chromosome.panel_keys));
    part.keys.insert_range(chromosome.cohort_keys);
    part.keys.insert_range(chromosome.panel_keys);
}

/// For each chromosome, the index of the last one that shares an unindexed file with it.
std::vector<std::size_t> find_linked_chromosomes(StudySources& sources,
                                                 const StudyFileScans& scans) {
    std::vector<std::size_t> linked(sources.chromosomes().size());
    std::vector<std::size_t> last_in_cohort_file(scans.cohort.size());
    std::vector<std::size_t> last_in_panel_file(scans.panel.size());
    for (std::size_t index = linked.size(); index-- > 0;) {
        const auto link_files = [&](const std::set<std::size_t>& file_indices,
                                    std::span<const GenotypeFiles::FileScan> files,
                                    std::span<std::size_t> last_in_file) {
            for (const std::size_t file : file_indices) {
                last_in_file[file] = std::max(last_in_file[file], index);
                if (!files[file].indexed)
                    linked[index] = std::max(linked[index], last_in_file[file]);
            }
        };
        StudyPart alone;
        add_part_files(sources, sources.chromosomes()[index], alone);
        link_files(alone.cohort_files, scans.cohort, last_in_cohort_file);
        link_files(alone.panel_files, scans.panel, last_in_panel_file);
    }
    return linked;
}

}  // namespace

std::vector<StudyPart> split_into_parts(StudySources& sources, const StudyFileScans& scans,
                                        const StudyOptions& options) {
    const std::span chromosomes = sources.chromosomes();
    const auto is_small = [&](std::size_t index) {
        return is_small_scaffold(chromosomes[index].name, chromosomes[index].span,
                                 options.chunk_size);
    };
    const std::vector<std::size_t> linked = find_linked_chromosomes(sources, scans);
    std::vector<StudyPart> parts;
    std::size_t last_linked = 0;
    for (std::size_t index = 0; index < chromosomes.size(); ++index) {
        if (index == 0 || (index > last_linked && !(is_small(index - 1) && is_small(index))))
            parts.push_back({format_text("part{:03}", parts.size() + 1), index});
        ++parts.back().chromosome_count;
        add_part_files(sources, chromosomes[index], parts.back());
        last_linked = std::max(last_linked, linked[index]);
    }
    return parts;
}

}  // namespace imputiq::prepare
