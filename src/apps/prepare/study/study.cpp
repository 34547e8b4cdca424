#include "apps/prepare/study/study.hpp"

#include <nlohmann/json.hpp>

#include <filesystem>
#include <utility>

#include "apps/prepare/study/chunk_selection.hpp"
#include "apps/prepare/study/study_plan.hpp"
#include "apps/prepare/study/study_writer.hpp"
#include "io/formats/map_file.hpp"
#include "util/error.hpp"
#include "util/format.hpp"
#include "util/text.hpp"

namespace imputiq::prepare {

void require_usage(bool condition, const std::string& description) {
    if (!condition) throw InputError(description, "See --help.");
}

void check_study_options(const StudyOptions& options, bool has_panel) {
    require_usage(
        options.design == "panel" || options.design == "none" || options.is_cohort_panel(),
        "--design " + quote(options.design) + " is not panel, folds, loo, self or none");
    require_usage((options.design == "panel") == has_panel,
                  "--panel and --design panel go together");
    require_usage(options.folds >= 2, format_text("--folds {} is less than 2", options.folds));
    require_usage(options.chunk_size >= 1'000 && options.chunk_size <= limits::max_position,
                  format_text("--chunk-size {} is less than 1000, or more than {}",
                              options.chunk_size, limits::max_position));
    require_usage(options.sample_windows >= 0,
                  format_text("--sample-windows {} is negative", options.sample_windows));
    // Each chunk that contains the current position has two files open.
    constexpr std::int64_t max_buffer_ratio = 100;
    require_usage(options.buffer >= 0 && options.buffer <= max_buffer_ratio * options.chunk_size,
                  format_text("--buffer {} is negative, or over 100 times --chunk-size {}",
                              options.buffer, options.chunk_size));
}

void prepare_study(const StudyOptions& options, Results& results) {
    require_usage(!options.genotypes.empty(), "the option '--genotypes' is required but missing");
    check_study_options(options, !options.panel.empty());
    const GeneticMap map = read_genetic_map(options.design == "none" ? "" : options.map);
    StudySources sources(scan_study_files(options), options, results);
    FirstPass first_pass;
    first_pass.add_scan(scan_chromosomes(sources, sources.chromosomes(), options, results));
    const StudyDecisions decisions = decide_study(sources, first_pass, map, options, results);

    std::vector<PlannedChunk> chunks = plan_chunks(sources, decisions, map, options);
    StudyWriter writer(sources, decisions.assignment, chunks, options, results);
    writer.write_chromosomes(decisions, 0, sources.chromosomes().size());
    const Json plan =
        build_plan(sources, decisions.assignment, std::move(chunks),
                   std::filesystem::file_size(results.get_output_path(".cohort.vcf.gz")), map,
                   options, results);
    write_file(results.get_output_path(".plan.json"), serialize_json(plan) + "\n");
}

}  // namespace imputiq::prepare
