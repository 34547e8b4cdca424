#include "apps/prepare/study/chunk_plan.hpp"

#include <nlohmann/json.hpp>

#include <filesystem>
#include <ranges>

#include "util/format.hpp"

namespace imputiq::prepare {
namespace {

Json format_chunk(const PlannedChunk& chunk) {
    Json entry{{"name", chunk.name},
               {"chrom", chunk.chrom},
               {"first", chunk.intervals.core.first},
               {"last", chunk.intervals.core.last},
               {"buffered_first", chunk.intervals.buffered.first},
               {"buffered_last", chunk.intervals.buffered.last},
               {"window_cm", chunk.window_cm},
               {"truth_sites", chunk.site_counts.truth},
               {"panel_sites", chunk.site_counts.panel},
               {"core_panel_sites", chunk.site_counts.core_panel}};
    if (!chunk.part.empty()) entry["part"] = chunk.part;
    if (!chunk.panel_location.keys.empty()) {
        entry["panel_keys"] = chunk.panel_location.keys;
        entry["panel_files"] = chunk.panel_location.file_indices;
    }
    if (const Interval span = chunk.cohort_haploidy.span; !span.empty()) {
        entry["haploid"] = {{"first", span.first},
                            {"last", span.last},
                            {"cohort_bits", chunk.cohort_haploidy.samples},
                            {"panel_bits", chunk.panel_haploidy.samples}};
    }
    return entry;
}

PlannedChunk parse_chunk(const Json& entry, std::string batch) {
    const auto parse_interval = [](const Json& json, const char* first, const char* last) {
        return Interval{json.at(first).get<std::int64_t>(), json.at(last).get<std::int64_t>()}
            .intersect({0, limits::max_position});
    };
    PlannedChunk chunk{.name = entry.at("name"),
                       .batch = std::move(batch),
                       .chrom = entry.at("chrom"),
                       .intervals = {parse_interval(entry, "first", "last"),
                                     parse_interval(entry, "buffered_first", "buffered_last")},
                       .panel_location = {entry.value("panel_keys", std::vector<std::string>())},
                       .site_counts = {entry.at("truth_sites"), entry.at("panel_sites"),
                                       entry.at("core_panel_sites")},
                       .part = entry.value("part", "")};
    if (entry.contains("haploid")) {
        const Json& haploid = entry["haploid"];
        const Interval span = parse_interval(haploid, "first", "last");
        chunk.cohort_haploidy = {span, haploid.at("cohort_bits").get<std::vector<Word>>()};
        chunk.panel_haploidy = {span, haploid.at("panel_bits").get<std::vector<Word>>()};
    }
    return chunk;
}

Json format_batch(std::span<const PlannedChunk> chunks) {
    Json batch{{"name", chunks.front().batch}};
    std::int64_t panel_site_count = 0;
    for (const PlannedChunk& chunk : chunks) {
        panel_site_count += chunk.site_counts.panel;
        batch["contigs"].push_back(format_chunk(chunk));
    }
    batch["truth_sites"] = count_truth_sites(chunks);
    batch["panel_sites"] = panel_site_count;
    return batch;
}

}  // namespace

std::string get_result_name(const Results& results, const std::string& suffix) {
    return std::filesystem::path(results.prefix()).filename().string() + suffix;
}

std::int64_t count_truth_sites(std::span<const PlannedChunk> chunks) {
    std::int64_t site_count = 0;
    for (const PlannedChunk& chunk : chunks) site_count += chunk.site_counts.truth;
    return site_count;
}

bool is_small_scaffold(const std::string& chrom, const Interval& span, std::int64_t max_length_bp) {
    return !is_standard_chromosome(chrom) && 10 * span.length() < max_length_bp;
}

void batch_small_contigs(std::span<PlannedChunk> chunks, std::int64_t max_length_bp) {
    const auto is_small_contig = [&](std::size_t index) {
        const PlannedChunk& chunk = chunks[index];
        const bool is_whole_contig =
            (index == 0 || chunks[index - 1].chrom != chunk.chrom) &&
            (index + 1 == chunks.size() || chunks[index + 1].chrom != chunk.chrom);
        return is_whole_contig &&
               is_small_scaffold(chunk.chrom, chunk.intervals.core, max_length_bp);
    };
    std::size_t batch_count = 0;
    for (std::size_t begin = 0, end = 0; begin < chunks.size(); begin = std::max(end, begin + 1)) {
        std::int64_t length_bp = 0;
        for (end = begin; end < chunks.size() && is_small_contig(end); ++end) {
            length_bp += chunks[end].intervals.core.length();
            if (length_bp > max_length_bp) break;
        }
        if (end - begin < 2) continue;
        const std::string name = format_text("batch{:04}", ++batch_count);
        for (PlannedChunk& chunk : chunks.subspan(begin, end - begin)) chunk.batch = name;
    }
}

std::vector<std::span<const PlannedChunk>> group_by_file(std::span<const PlannedChunk> chunks) {
    const auto share_files = [](const PlannedChunk& left, const PlannedChunk& right) {
        return left.get_file_stem() == right.get_file_stem();
    };
    std::vector<std::span<const PlannedChunk>> groups;
    for (const auto group : chunks | std::views::chunk_by(share_files)) groups.emplace_back(group);
    return groups;
}

Json format_chunk_plans(std::span<const PlannedChunk> chunks, const Results& results) {
    Json entries = Json::array();
    for (const auto group : group_by_file(chunks)) {
        const bool is_batch = !group.front().batch.empty();
        Json entry = is_batch ? format_batch(group) : format_chunk(group.front());
        const std::string stem = get_result_name(results, "." + group.front().get_file_stem());
        entry["cohort"] = get_result_name(results, group.front().get_cohort_suffix());
        entry["truth"] = stem + ".truth.vcf.gz";
        entry["panel"] = stem + ".panel.vcf.gz";
        entry["map"] = stem + ".map";
        if (!is_batch) entry["impute2_map"] = stem + ".impute2.map";
        entries.push_back(std::move(entry));
    }
    return entries;
}

std::vector<PlannedChunk> parse_chunk_plan(const Json& entry) {
    if (!entry.contains("contigs")) return {parse_chunk(entry, "")};
    std::vector<PlannedChunk> chunks;
    for (const Json& contig : entry["contigs"])
        chunks.push_back(parse_chunk(contig, entry.at("name")));
    return chunks;
}

}  // namespace imputiq::prepare
