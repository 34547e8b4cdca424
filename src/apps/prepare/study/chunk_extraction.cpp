#include "apps/prepare/study/chunk_extraction.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <utility>

#include "apps/prepare/study/chunk_writer.hpp"
#include "harmonize/genotype_files.hpp"
#include "io/formats/map_file.hpp"
#include "io/table/tsv_reader.hpp"
#include "util/error.hpp"
#include "util/format.hpp"
#include "util/text.hpp"

namespace imputiq::prepare {
namespace {

/// The named entries of the plan, and the number of panel records that the study found in them.
struct ChunkSelection {
    std::vector<PlannedChunk> chunks;
    std::int64_t panel_site_count = 0;
};

ChunkSelection select_chunks(const Json& plan, const ChunkExtractionOptions& options) {
    std::set<std::string> unknown_names(options.chunks.begin(), options.chunks.end());
    ChunkSelection selection;
    for (const Json& entry : plan.at("chunks")) {
        if (unknown_names.erase(entry.at("name").get<std::string>()) == 0) continue;
        selection.chunks.append_range(parse_chunk_plan(entry));
    }
    // The writer counts the sites again.
    for (PlannedChunk& chunk : selection.chunks)
        selection.panel_site_count += std::exchange(chunk.site_counts, {}).panel;
    if (!unknown_names.empty()) {
        throw InputError(
            options.study + ".plan.json: it has no chunk " + quote(*unknown_names.begin()),
            "Give --chunk a name from that plan.");
    }
    if (selection.chunks.front().part != selection.chunks.back().part) {
        throw InputError(options.study + ".plan.json: these chunks are in different cohort files",
                         "Give the chunks of one chromosome.");
    }
    return selection;
}

std::vector<std::string> read_used_panel_samples(const std::string& path) {
    TsvReader table(path);
    const auto [sample, source, status] =
        table.schema().require_columns("sample", "source", "class");
    std::vector<std::string> names;
    table.for_each_row([&](std::span<const std::string_view> fields) {
        if (fields[source] == "panel" && fields[status] == "used")
            names.emplace_back(fields[sample]);
    });
    return names;
}

/// Opens `paths` for the chromosomes `keys`, over the buffers of `chunks`.
harmonize::GenotypeFiles open_for_chunks(std::span<const std::string> paths,
                                         GenotypeOptions options,
                                         std::span<const PlannedChunk> chunks,
                                         const std::set<std::string>& keys) {
    Interval window;
    for (const PlannedChunk& chunk : chunks) window.extend(chunk.intervals.buffered);
    options.allow_variants_only = true;
    return {paths, std::move(options), window,
            [&](const std::string& name) { return keys.contains(get_chromosome_key(name)); }};
}

void apply_haploidy(const harmonize::Haploidy& haploidy, harmonize::HeterozygotePolicy policy,
                    std::vector<GenotypeRecord>& records) {
    Counts ignored_counts;  // The study has counted these changes.
    for (GenotypeRecord& record : records) {
        if (!haploidy.span.empty() && haploidy.samples.size() != record.calls.word_count())
            throw InputError("the plan is that of other samples", "Run the study again.");
        haploidy.apply(record, ignored_counts, policy);
    }
}

class ChunkExtractor {
public:
    ChunkExtractor(const Json& plan, std::span<const PlannedChunk> chunks,
                   const ChunkExtractionOptions& options)
        : cohort_path_(options.study + chunks.front().get_cohort_suffix()),
          source_(plan.at("panel_source")),
          is_cohort_panel_(source_.at("role") == "cohort"),
          needs_phasing_(plan.at("phase_panel")),
          cohort_(
              open_for_chunks(std::span(&cohort_path_, 1), {}, chunks, list_cohort_keys(chunks))) {
        if (is_cohort_panel_ && needs_phasing_) return;
        if (options.panel.empty()) {
            throw InputError("the option '--panel' is required for this study",
                             "Give its --panel, or with --keep-phase its --genotypes.");
        }
        std::set<std::string> keys;
        for (const PlannedChunk& chunk : chunks) keys.insert_range(chunk.panel_location.keys);
        panel_.emplace(open_for_chunks(options.panel,
                                       {.pass_only = source_.at("pass_only"),
                                        .min_gq = source_.at("min_gq"),
                                        .min_dp = source_.at("min_dp"),
                                        .is_panel = !is_cohort_panel_},
                                       chunks, keys));
        panel_->select_samples(is_cohort_panel_
                                   ? cohort_.samples()
                                   : read_used_panel_samples(options.study + ".people.tsv"));
    }

    [[nodiscard]] ChunkLayout make_layout() const {
        const auto& names = cohort_.samples();
        return {names, make_panel_aliases((panel_ ? panel_->samples() : names).size(), names),
                index_contig_lines(GenotypeReader(cohort_path_).header().lines),
                panel_ ? PhaseOutput::keep : PhaseOutput::erase};
    }

    /// `chunk` is any of the chromosome's chunks.
    void write_chromosome(const PlannedChunk& chunk, ChunkWriter& writer) {
        using harmonize::HeterozygotePolicy;
        cohort_.start_chromosome(std::array{get_chromosome_key(chunk.chrom)});
        if (panel_) panel_->start_chromosome(chunk.panel_location.keys);
        writer.start_chromosome(chunk.chrom);
        PositionRecords<GenotypeRecord> cohort;
        PositionRecords<GenotypeRecord> panel;
        for (std::int64_t pos = get_next_pos(); pos != no_position; pos = get_next_pos()) {
            cohort_.read_at(pos, cohort);
            apply_haploidy(chunk.cohort_haploidy, HeterozygotePolicy::set_missing, cohort.records);
            if (panel_) {
                panel_->read_at(pos, panel);
                apply_haploidy(chunk.panel_haploidy,
                               needs_phasing_ ? HeterozygotePolicy::set_missing
                                              : HeterozygotePolicy::use_first_allele,
                               panel.records);
            } else {
                panel.records = cohort.records;
            }
            std::erase_if(panel.records, [](const auto& record) { return record.site.alt == "."; });
            for (GenotypeRecord& record : panel.records) record.site.chrom = chunk.chrom;
            if (writer.advance_to(pos)) writer.write(cohort.records, panel.records);
        }
    }

private:
    static std::set<std::string> list_cohort_keys(std::span<const PlannedChunk> chunks) {
        std::set<std::string> keys;
        for (const PlannedChunk& chunk : chunks) keys.insert(get_chromosome_key(chunk.chrom));
        return keys;
    }

    std::int64_t get_next_pos() {
        return std::min(cohort_.next_pos(), panel_ ? panel_->next_pos() : no_position);
    }

    std::string cohort_path_;
    const Json& source_;
    bool is_cohort_panel_;
    bool needs_phasing_;
    harmonize::GenotypeFiles cohort_;
    std::optional<harmonize::GenotypeFiles> panel_;  ///< Empty if the cohort is to be phased.
};

void write_selected_chunks(const ChunkExtractionOptions& options, Results& results) {
    const Json plan = read_json(options.study + ".plan.json");
    auto [chunks, expected_site_count] = select_chunks(plan, options);
    ChunkExtractor extractor(plan, chunks, options);
    ChunkWriter writer(chunks, extractor.make_layout(), results);
    for (std::size_t index = 0; index < chunks.size(); ++index) {
        if (index == 0 || chunks[index].chrom != chunks[index - 1].chrom)
            extractor.write_chromosome(chunks[index], writer);
    }
    writer.close();
    write_chunk_maps(chunks, read_genetic_map(options.map), results);

    Counts& sites = results.counts("sites");
    for (const PlannedChunk& chunk : chunks) {
        sites["truth"] += chunk.site_counts.truth;
        sites["panel"] += chunk.site_counts.panel;
    }
    if (sites["panel"] != expected_site_count) {
        throw InputError(
            format_text("{}.plan.json: these chunks have {} panel sites, and {} were read",
                        options.study, expected_site_count, sites["panel"]),
            "Give the files of the study that hold their chromosomes.");
    }
}

}  // namespace

void extract_chunks(const ChunkExtractionOptions& options, Results& results) {
    with_json_validation(options.study + ".plan.json",
                         [&] { write_selected_chunks(options, results); });
}

}  // namespace imputiq::prepare
