#include "apps/prepare/study/study_plan.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <utility>

#include "apps/prepare/study/chunk_selection.hpp"
#include "apps/prepare/study/chunk_writer.hpp"
#include "genome/sample_subset.hpp"
#include "util/error.hpp"
#include "util/format.hpp"
#include "util/text.hpp"

namespace imputiq::prepare {
namespace {

/// Checks that the map covers the study, and returns the study's length in cM.
double validate_map_and_get_length_cm(const GeneticMap& map, StudySources& sources,
                                      const StudyOptions& options, Results& results) {
    if (map.has_unnamed_chromosome() && sources.chromosomes().size() > 1) {
        throw InputError(options.map + ": the map names no chromosome, and the study has several",
                         "Give a map for each chromosome, or choose one with --region.");
    }
    double length_cm = 0;
    std::int64_t overhang_bp = 0;
    for (const StudyChromosome& chromosome : sources.chromosomes()) {
        const Interval scored = chromosome.span.intersect(sources.region());
        if (scored.empty()) {
            throw InputError(sources.cohort().name() + ": no site lies in " + quote(options.region),
                             "Check --region against the file's genome build.");
        }
        const ChromosomeMap& chromosome_map =
            map.get_covering_map(chromosome.name, scored.first, scored.last);
        length_cm += chromosome_map.interpolate_cm(chromosome.span.last) -
                     chromosome_map.interpolate_cm(chromosome.span.first);
        overhang_bp += chromosome_map.compute_overhang_bp(scored.first, scored.last);
    }
    results.summary()["map_overhang_bp"] = overhang_bp;
    constexpr std::int64_t warning_overhang_bp = 100'000;
    if (overhang_bp > warning_overhang_bp * std::ssize(sources.chromosomes())) {
        results.warn(format_text("{} bases lie beyond the ends of the map, and get its mean rate.",
                                 overhang_bp));
    }
    return length_cm;
}

/// The sample count of the smallest panel of any fold.
std::size_t compute_min_panel_size(const SampleAssignment& assignment,
                                   const StudyOptions& options) {
    const std::size_t excluded_count =
        options.has_folds()
            ? std::ranges::max(assignment.folds, {}, &std::vector<std::size_t>::size).size()
            : 0;
    const std::size_t size = assignment.panel.size() - excluded_count;
    if (size < 2 && options.needs_phasing()) {
        throw InputError("a panel would have only one sample, which cannot be phased",
                         "Give more samples, or more --folds.");
    }
    return size;
}

/// The value of --region, with the cohort's chromosome name.
Json format_scored_region(const StudySources& sources) {
    if (sources.region().is_whole_genome()) return nullptr;
    return format_region(sources.chromosomes().front().name, sources.region());
}

/// How `chunks` must read the files that the panel comes from.
Json describe_panel_source(const StudyOptions& options) {
    const bool is_cohort = options.is_cohort_panel();
    return {{"role", is_cohort ? "cohort" : "panel"},
            {"pass_only", options.pass_only},
            {"min_gq", is_cohort ? options.min_gq : 0},
            {"min_dp", is_cohort ? options.min_dp : 0}};
}

/// Writes the panel exclusion list of each fold, and returns the plan of the folds.
Json write_folds(StudySources& sources, const SampleAssignment& assignment,
                 const StudyOptions& options, Results& results) {
    Json folds = Json::array();
    if (options.design == "loo") return folds;  // The table of samples has them.
    const SampleSubset cohort(sources.cohort().samples(), assignment.cohort);
    const auto panel_aliases = make_panel_aliases(assignment.panel.size(), cohort.names());
    for (const auto& members : assignment.folds) {
        const std::string name = format_text("fold{:02}", folds.size() + 1);
        Json fold{{"name", name}, {"panel_people", assignment.panel.size()}, {"left_out", nullptr}};
        std::string aliases;
        for (const std::size_t member : members) {
            fold["members"].push_back(cohort.get_index(member));
            if (options.design == "folds")
                aliases += panel_aliases[cohort.get_index(member)] + '\n';
        }
        if (!aliases.empty()) {
            write_file(results.get_output_path("." + name + ".txt"), aliases);
            fold["left_out"] = get_result_name(results, "." + name + ".txt");
            fold["panel_people"] = assignment.panel.size() - members.size();
        }
        folds.push_back(std::move(fold));
    }
    return folds;
}

}  // namespace

StudyDecisions decide_study(StudySources& sources, FirstPass& first_pass, const GeneticMap& map,
                            const StudyOptions& options, Results& results) {
    FirstPassStatistics statistics = first_pass.finish(sources, options, results);
    const double length_cm = validate_map_and_get_length_cm(map, sources, options, results);
    SampleAssignment assignment = assign_samples(sources, statistics, length_cm, options, results);
    if (options.design != "none")
        results.summary()["panel_samples"] = compute_min_panel_size(assignment, options);
    return {statistics.rules, std::move(statistics.ploidies), std::move(assignment)};
}

Json build_plan(StudySources& sources, const SampleAssignment& assignment,
                std::vector<PlannedChunk> chunks, std::uintmax_t cohort_bytes,
                const GeneticMap& map, const StudyOptions& options, Results& results) {
    const std::int64_t site_count = count_truth_sites(chunks);
    std::erase_if(chunks, [](const PlannedChunk& chunk) { return chunk.site_counts.truth == 0; });
    if (options.sample_windows > 0) chunks = sample_windows(chunks, options, results);
    if (options.writes_chunk_files()) write_chunk_maps(chunks, map, results);

    Json plan{{"region", format_scored_region(sources)},
              {"phase_panel", options.needs_phasing()},
              {"buffer", options.buffer},
              {"cohort_sites", site_count},
              {"cohort_bytes", cohort_bytes},
              {"cohort_samples", assignment.cohort.size()},
              {"panel_samples", assignment.panel.size()},
              {"panel_source", describe_panel_source(options)},
              {"chunks", format_chunk_plans(chunks, results)},
              {"folds", write_folds(sources, assignment, options, results)}};
    if (options.has_folds()) results.summary()["folds"] = assignment.folds.size();
    results.summary()["chunks"] = plan["chunks"].size();
    return plan;
}

}  // namespace imputiq::prepare
