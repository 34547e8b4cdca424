#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "apps/prepare/study/chunk_writer.hpp"
#include "apps/prepare/study/sample_assignment.hpp"
#include "genome/sample_subset.hpp"
#include "io/vcf/site_list_writer.hpp"

namespace imputiq::prepare {

/// Writes the cohort and the table of recoded and excluded sites. It counts the sites of
/// `chunks`, and writes their files if the options ask for them.
class StudyWriter {
public:
    StudyWriter(StudySources& sources, const SampleAssignment& assignment,
                std::span<PlannedChunk> chunks, const StudyOptions& options, Results& results);

    /// Writes `count` of the study's chromosomes from index `first`, and closes the files.
    void write_chromosomes(const StudyDecisions& decisions, std::size_t first, std::size_t count);

private:
    void write_chromosome(const StudyChromosome& chromosome, const ChromosomePloidy& ploidy,
                          AlignmentRules rules);
    std::vector<GenotypeRecord> extract_cohort(JointPosition& position,
                                               const harmonize::Haploidy& haploidy);
    std::vector<GenotypeRecord> extract_panel(JointPosition& position,
                                              const ChromosomePloidy& ploidy);
    void write_site_row(const Site& site, std::string_view reason);

    StudySources& sources_;
    const StudyOptions& options_;
    Results& results_;
    SampleSubset cohort_;
    SampleSubset panel_;
    std::vector<std::string> contig_lines_;
    GenotypeWriter cohort_writer_;
    std::optional<SiteListWriter> site_list_;
    OutputFile site_table_;
    ChunkWriter chunk_writer_;
};

}  // namespace imputiq::prepare
