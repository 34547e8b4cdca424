#include "apps/prepare/study/steps.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <filesystem>
#include <map>
#include <ranges>
#include <utility>

#include "apps/prepare/study/chunk_selection.hpp"
#include "apps/prepare/study/step_state.hpp"
#include "apps/prepare/study/study_plan.hpp"
#include "apps/prepare/study/study_writer.hpp"
#include "io/formats/map_file.hpp"
#include "io/results/concatenation.hpp"
#include "util/format.hpp"
#include "util/text.hpp"

namespace imputiq::prepare {
namespace {

using FileScan = GenotypeFiles::FileScan;

/// Adds the counts in an earlier step's summary to `results`, and returns that summary.
Json add_step_counts(const std::string& prefix, Results& results) {
    const std::string path = prefix + ".summary.json";
    Json summary = read_json(path);
    with_json_validation(path, [&] {
        for (const auto& [group, counts] : summary.at("counts").items())
            add_counts(results.counts(group), counts.get<Counts>());
    });
    return summary;
}

/// Removes the counts of StudySources, which the step `assign` has too.
void clear_source_counts(StudySources& sources, Results& results) {
    results.counts("cohort_sites").clear();
    if (sources.panel()) results.counts("panel_sites").clear();
}

void index_file(const StepOptions&, const StudyOptions& options, Results& results) {
    require_usage(options.genotypes.size() == 1, "--step index takes one --genotypes");
    write_state(GenotypeFiles::scan_file(options.genotypes.front(), Region(),
                                         [](const std::string&) { return true; }),
                results);
}

void split_study(const StepOptions& step, const StudyOptions& options, Results& results) {
    require_usage(!step.cohort_indexes.empty(), "--step split needs --genotypes-index");
    check_study_options(options, !step.panel_indexes.empty());
    const auto read_scans = [](const std::vector<std::string>& prefixes) {
        std::vector<FileScan> scans;
        for (const std::string& prefix : prefixes) {
            scans.push_back(read_state<FileScan>(prefix));
            if (scans.size() > 1) scans.back().samples = {};  // Only the first file's are used.
        }
        return scans;
    };
    StudyLayout layout{{read_scans(step.cohort_indexes), read_scans(step.panel_indexes)}};
    StudySources sources(layout.files, options, results);
    layout.parts = split_into_parts(sources, layout.files, options);
    write_state(layout, results);
    for (const StudyPart& part : layout.parts) {
        results.summary()["parts"].push_back(
            {{"name", part.name}, {"genotypes", part.cohort_files}, {"panel", part.panel_files}});
    }
}

/// Points the scans at the files that this task has, and at the part's range in each.
void locate_part_files(const StudyPart& part, const std::set<std::size_t>& file_indices,
                       std::span<const std::string> paths, std::span<FileScan> scans) {
    require_usage(paths.size() == file_indices.size(),
                  format_text("--part {} needs {} files of --genotypes and {} of --panel",
                              part.name, part.cohort_files.size(), part.panel_files.size()));
    const auto is_in_part = [&](const std::string& name) {
        return part.keys.contains(get_chromosome_key(name));
    };
    for (const auto& [file_index, path] : std::views::zip(file_indices, paths)) {
        FileScan& scan = scans[file_index];
        scan.path = path;
        scan.indexed = find_indexed_range(path, is_in_part, Region());
        // The index may name empty chromosomes, which the other steps do not see.
        if (scan.indexed) scan.indexed->chromosomes.clear();
    }
}

/// The layout, with --part as its only part.
StudyLayout read_part_layout(const StepOptions& step, const StudyOptions& options) {
    auto layout = read_state<StudyLayout>(step.layout);
    std::erase_if(layout.parts, [&](const StudyPart& part) { return part.name != step.part; });
    require_usage(!layout.parts.empty(), "--layout has no --part " + quote(step.part));
    const StudyPart& part = layout.parts.front();
    locate_part_files(part, part.cohort_files, options.genotypes, layout.files.cohort);
    locate_part_files(part, part.panel_files, options.panel, layout.files.panel);
    return layout;
}

/// The layout, which must have a part for each --part-result.
StudyLayout read_gathered_layout(const StepOptions& step) {
    auto layout = read_state<StudyLayout>(step.layout);
    require_usage(step.part_results.size() == layout.parts.size(),
                  format_text("--part-result is given {} times, for {} parts",
                              step.part_results.size(), layout.parts.size()));
    return layout;
}

std::span<const StudyChromosome> get_part_chromosomes(const StudySources& sources,
                                                      const StudyPart& part) {
    return std::span(sources.chromosomes()).subspan(part.first_chromosome, part.chromosome_count);
}

std::span<PlannedChunk> find_part_chunks(std::span<PlannedChunk> chunks,
                                         std::span<const StudyChromosome> chromosomes) {
    const auto first = std::ranges::find(chunks, chromosomes.front().name, &PlannedChunk::chrom);
    const auto last = std::ranges::find_last(chunks, chromosomes.back().name, &PlannedChunk::chrom);
    return {first, last.begin() + 1};
}

void scan_part(const StepOptions& step, const StudyOptions& options, Results& results) {
    const StudyLayout layout = read_part_layout(step, options);
    StudySources sources(layout.files, options, results);
    clear_source_counts(sources, results);
    write_state(scan_chromosomes(sources, get_part_chromosomes(sources, layout.parts.front()),
                                 options, results),
                results);
}

void assign_study_samples(const StepOptions& step, const StudyOptions& options, Results& results) {
    StudySources sources(read_gathered_layout(step).files, options, results);
    FirstPass first_pass;
    for (const std::string& prefix : step.part_results) {
        first_pass.add_scan(read_state<ChromosomeScan>(prefix));
        add_step_counts(prefix, results);
    }
    write_state(decide_study(sources, first_pass, read_genetic_map(options.map), options, results),
                results);
}

void write_part(const StepOptions& step, const StudyOptions& options, Results& results) {
    const StudyLayout layout = read_part_layout(step, options);
    const StudyPart& part = layout.parts.front();
    const auto decisions = read_state<StudyDecisions>(step.decisions);
    StudySources sources(layout.files, options, results);
    clear_source_counts(sources, results);
    // The site counts do not depend on the map.
    std::vector<PlannedChunk> all_chunks =
        plan_chunks(sources, decisions, read_genetic_map(""), options);
    const std::span chunks = find_part_chunks(all_chunks, get_part_chromosomes(sources, part));

    StudyWriter writer(sources, decisions.assignment, chunks, options, results);
    writer.write_chromosomes(decisions, part.first_chromosome, part.chromosome_count);
    write_state(
        WrittenPart{{std::from_range, chunks | std::views::transform(&PlannedChunk::site_counts)},
                    std::filesystem::file_size(results.get_output_path(".cohort.vcf.gz"))},
        results);
}

/// Gives `results` the summary of the step `assign`, and the study's files as its inputs.
void restore_summary(const StepOptions& step, const StudyFileScans& files, Results& results) {
    Json& summary = results.summary();
    const Json assigned = add_step_counts(step.decisions, results);
    summary["warnings"] = assigned.value("warnings", Json::array());
    for (const auto& [key, value] : assigned.items()) {
        if (!summary.contains(key)) summary[key] = value;
    }
    const auto list_paths = std::views::transform(&FileScan::path) | std::ranges::to<std::vector>();
    summary["inputs"]["genotypes"] = files.cohort | list_paths;
    summary["inputs"]["panel"] = files.panel | list_paths;
}

void merge_parts(const StepOptions& step, const StudyOptions& options, Results& results) {
    const StudyLayout layout = read_gathered_layout(step);
    const auto decisions = read_state<StudyDecisions>(step.decisions);
    const GeneticMap map = read_genetic_map(options.map);
    StudySources sources(layout.files, options, results);
    clear_source_counts(sources, results);
    restore_summary(step, layout.files, results);

    std::vector<PlannedChunk> chunks = plan_chunks(sources, decisions, map, options);
    std::uintmax_t cohort_bytes = 0;
    for (const auto& [part, prefix] : std::views::zip(layout.parts, step.part_results)) {
        const auto written = read_state<WrittenPart>(prefix);
        const std::span part_chunks = find_part_chunks(chunks, get_part_chromosomes(sources, part));
        require_usage(written.chunks.size() == part_chunks.size(),
                      "--part-result " + quote(prefix) + " is not that of " + part.name);
        for (auto [chunk, site_counts] : std::views::zip(part_chunks, written.chunks)) {
            chunk.site_counts = site_counts;
            chunk.part = part.name;
        }
        cohort_bytes += written.cohort_bytes;
        add_step_counts(prefix, results);
    }
    concatenate_files(step.part_results, ".sites.tsv.gz", IndexKind::none, results);
    concatenate_files(step.part_results, options.site_list ? ".site_list.vcf.gz" : ".cohort.vcf.gz",
                      IndexKind::sites, results);
    Json plan = build_plan(sources, decisions.assignment, std::move(chunks), cohort_bytes, map,
                           options, results);
    plan["parts"] = layout.parts.size();
    write_file(results.get_output_path(".plan.json"), serialize_json(plan) + "\n");
}

}  // namespace

void run_study_step(const StepOptions& step, StudyOptions options, Results& results) {
    const std::map<std::string, decltype(&index_file)> steps{
        {"index", index_file}, {"split", split_study},
        {"scan", scan_part},   {"assign", assign_study_samples},
        {"write", write_part}, {"merge", merge_parts}};
    require_usage(
        steps.contains(step.step),
        "--step " + quote(step.step) + " is not index, split, scan, assign, write or merge");
    require_usage(options.region.empty() && options.design != "none",
                  "--step does not go with --region or --design none");
    options.chunk_files = false;
    steps.at(step.step)(step, options, results);
}

}  // namespace imputiq::prepare
