#pragma once

#include <span>
#include <string>
#include <vector>

#include "harmonize/ploidy.hpp"
#include "io/results/results.hpp"
#include "study/chunks.hpp"

namespace imputiq::prepare {

/// Where a chromosome's panel records come from: the panel, or with --keep-phase the cohort.
struct PanelLocation {
    std::vector<std::string> keys;
    std::vector<std::size_t> file_indices;
};

struct ChunkSiteCounts {
    std::int64_t truth = 0;
    std::int64_t panel = 0;
    std::int64_t core_panel = 0;
};

/// One chunk of a study's plan.
struct PlannedChunk {
    std::string name;
    std::string batch;  ///< Shared by consecutive small contigs, which then share their files.
    std::string chrom;
    study::Chunk intervals;
    PanelLocation panel_location;
    harmonize::Haploidy cohort_haploidy;  ///< Over the samples that the chunk's files have.
    harmonize::Haploidy panel_haploidy;
    double window_cm = 0;
    ChunkSiteCounts site_counts;
    std::string part;  ///< The part that has its cohort file, if the study is scattered.

    [[nodiscard]] const std::string& get_file_stem() const { return batch.empty() ? name : batch; }
    [[nodiscard]] std::string get_cohort_suffix() const {
        return (part.empty() ? "" : "." + part) + ".cohort.vcf.gz";
    }
};

/// The file name of PREFIX + `suffix` without its directory, for a plan in the same directory.
std::string get_result_name(const Results& results, const std::string& suffix);

std::int64_t count_truth_sites(std::span<const PlannedChunk> chunks);

/// Whether a contig is no standard chromosome, and under a tenth of `max_length_bp`.
bool is_small_scaffold(const std::string& chrom, const Interval& span, std::int64_t max_length_bp);

/// Batches consecutive small scaffolds, up to `max_length_bp` in all.
void batch_small_contigs(std::span<PlannedChunk> chunks, std::int64_t max_length_bp);

/// The runs of chunks that share their files.
std::vector<std::span<const PlannedChunk>> group_by_file(std::span<const PlannedChunk> chunks);

/// The "chunks" of a plan. A batch is one entry, with its chunks under "contigs".
Json format_chunk_plans(std::span<const PlannedChunk> chunks, const Results& results);

/// The chunks of one of those entries.
std::vector<PlannedChunk> parse_chunk_plan(const Json& entry);

}  // namespace imputiq::prepare
