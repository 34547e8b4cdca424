#include "apps/prepare/study/chunk_writer.hpp"

#include <algorithm>
#include <utility>

#include "apps/prepare/maps.hpp"

namespace imputiq::prepare {
namespace {

std::string get_chunk_path(const PlannedChunk& chunk, const char* extension, Results& results) {
    return results.get_output_path("." + chunk.get_file_stem() + "." + extension);
}

}  // namespace

ContigLines index_contig_lines(std::span<const std::string> header_lines) {
    constexpr std::string_view start = "##contig=<ID=";
    ContigLines lines;
    for (const std::string& line : select_contig_lines(header_lines)) {
        if (!line.starts_with(start)) continue;
        lines[line.substr(start.size(), line.find_first_of(",>") - start.size())] = line;
    }
    return lines;
}

std::vector<std::string> select_chunk_contigs(const ContigLines& lines,
                                              std::span<const PlannedChunk> chunks) {
    std::vector<std::string> selected;
    for (const PlannedChunk& chunk : chunks) {
        if (const auto line = lines.find(chunk.chrom); line != lines.end())
            selected.push_back(line->second);
    }
    return selected;
}

std::vector<std::string> make_panel_aliases(std::size_t count,
                                            std::span<const std::string> cohort) {
    std::string prefix = "panel_";
    const auto has_prefix = [&](const std::string& name) { return name.starts_with(prefix); };
    while (std::ranges::any_of(cohort, has_prefix)) prefix += '_';
    std::vector<std::string> aliases;
    while (aliases.size() < count) aliases.push_back(prefix + std::to_string(aliases.size() + 1));
    return aliases;
}

ChunkWriter::ChunkFiles::ChunkFiles(std::span<const PlannedChunk> chunks, const ChunkLayout& layout,
                                    Results& results)
    : truth(get_chunk_path(chunks.front(), "truth.vcf.gz", results), layout.cohort_names,
            PhaseOutput::erase, select_chunk_contigs(layout.contig_lines, chunks)),
      panel(get_chunk_path(chunks.front(), "panel.vcf.gz", results), layout.panel_names,
            layout.panel_phase, select_chunk_contigs(layout.contig_lines, chunks)) {}

ChunkWriter::ChunkWriter(std::span<PlannedChunk> chunks, std::optional<ChunkLayout> layout,
                         Results& results)
    : chunks_(chunks), layout_(std::move(layout)), results_(results) {}

void ChunkWriter::start_chromosome(const std::string& chrom) {
    active_indices_.clear();
    next_index_ = chromosome_end_;
    while (chromosome_end_ < chunks_.size() && chunks_[chromosome_end_].chrom == chrom)
        ++chromosome_end_;
}

bool ChunkWriter::advance_to(std::int64_t pos) {
    pos_ = pos;
    std::erase_if(active_indices_,
                  [&](std::size_t index) { return chunks_[index].intervals.buffered.last < pos; });
    close_files_before(active_indices_.empty() ? next_index_ : active_indices_.front());
    for (; next_index_ < chromosome_end_ && chunks_[next_index_].intervals.buffered.first <= pos;
         ++next_index_) {
        if (chunks_[next_index_].intervals.core.last < pos) continue;
        active_indices_.push_back(next_index_);
        if (layout_ && files_.lower_bound(next_index_) == files_.end()) open_files(next_index_);
    }
    return !active_indices_.empty();
}

void ChunkWriter::open_files(std::size_t chunk_index) {
    std::size_t end = chunk_index + 1;
    while (end < chunks_.size() &&
           chunks_[end].get_file_stem() == chunks_[chunk_index].get_file_stem())
        ++end;
    files_.try_emplace(end - 1, chunks_.subspan(chunk_index, end - chunk_index), *layout_,
                       results_);
}

void ChunkWriter::write(std::span<const GenotypeRecord> cohort,
                        std::span<const GenotypeRecord> panel) {
    for (const std::size_t index : active_indices_) {
        PlannedChunk& chunk = chunks_[index];
        const bool is_in_core = chunk.intervals.core.contains(pos_);
        chunk.site_counts.panel += std::ssize(panel);
        if (is_in_core) {
            chunk.site_counts.truth += std::ssize(cohort);
            chunk.site_counts.core_panel += std::ssize(panel);
        }
        if (!layout_) continue;
        ChunkFiles& files = files_.lower_bound(index)->second;
        for (const GenotypeRecord& record : panel) files.panel.write(record);
        if (!is_in_core) continue;
        for (const GenotypeRecord& record : cohort) files.truth.write(record);
    }
}

void ChunkWriter::close_files_before(std::size_t chunk_index) {
    for (; !files_.empty() && files_.begin()->first < chunk_index; files_.erase(files_.begin())) {
        files_.begin()->second.truth.close();
        files_.begin()->second.panel.close();
    }
}

void ChunkWriter::close() { close_files_before(chunks_.size()); }

void write_chunk_maps(std::span<const PlannedChunk> chunks, const GeneticMap& map,
                      Results& results) {
    for (const auto group : group_by_file(chunks)) {
        std::string plink_map;
        for (const PlannedChunk& chunk : group) {
            const auto points =
                extract_map_points(map.get_chromosome(chunk.chrom), chunk.intervals.buffered);
            plink_map += format_plink_map(chunk.chrom, points);
            if (chunk.batch.empty())
                write_file(get_chunk_path(chunk, "impute2.map", results),
                           format_impute2_map(points));
        }
        write_file(get_chunk_path(group.front(), "map", results), plink_map);
    }
}

}  // namespace imputiq::prepare
