#include "apps/evaluate/evaluate.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <deque>

#include "apps/evaluate/array_scorer.hpp"
#include "apps/evaluate/segment_imputer.hpp"
#include "cli/named_paths.hpp"
#include "io/formats/map_file.hpp"
#include "study/chunks.hpp"
#include "util/error.hpp"
#include "util/format.hpp"
#include "util/parallel.hpp"
#include "util/text.hpp"

namespace imputiq::evaluate {
namespace {

void validate_settings(const EvaluateSettings& settings) {
    const auto require = [](bool condition, const std::string& description) {
        if (!condition) throw InputError(description, "See --help.");
    };
    const bool has_panel = settings.design == "panel";
    require(has_panel || settings.design == "folds" || settings.is_leave_one_out(),
            "--design " + quote(settings.design) + " is not loo, folds or panel");
    require(has_panel != settings.panel.empty(), "--panel and --design panel go together");
    require(has_panel || !settings.folds.empty(), "--design " + settings.design + " needs --folds");
    require(settings.buffer_bp >= 0 && settings.buffer_bp <= limits::max_position,
            format_text("--buffer {} is negative, or over {}", settings.buffer_bp,
                        limits::max_position));
    require(settings.segment_megabytes > 0,
            format_text("--segment-megabytes {} is not positive", settings.segment_megabytes));
}

std::deque<ArrayScorer> open_arrays(const EvaluateSettings& settings,
                                    const accuracy::ScoredCohort& cohort, const Results& results) {
    std::deque<ArrayScorer> arrays;
    for (const auto& [name, path] : parse_named_paths("--typed", settings.typed))
        arrays.emplace_back(settings, cohort, path, results.prefix() + '.' + name);
    return arrays;
}

}  // namespace

void run_evaluation(const EvaluateSettings& settings, Results& results) {
    validate_settings(settings);
    const GeneticMap map = read_genetic_map(settings.map);
    SegmentReader reader(settings, results);
    const FoldAssignment folds = read_folds(settings, reader.samples());
    const accuracy::ScoredCohort cohort(reader.samples(), std::span(&reader.samples(), 1));
    std::deque<ArrayScorer> arrays = open_arrays(settings, cohort, results);
    std::vector<haplotype::SampleModel> workspaces(get_thread_count());
    Counts& counts = results.counts("array_segments");
    for (Segment segment; reader.read_segment(folds.groups.size(), segment);) {
        results.progress(format_region(segment.chrom, segment.core));
        SegmentImputer imputer(settings, segment, folds, map, workspaces);
        for (ArrayScorer& array : arrays) {
            array.start_segment(segment);
            const bool is_imputed =
                imputer.select_markers(array.sites()) >= study::min_typed_site_count;
            if (is_imputed) {
                imputer.impute_records(results.get_scratch_path("dosages"),
                                       [&](auto records) { array.add_records(records); });
            }
            ++counts[is_imputed ? "imputed" : "too_few_typed_sites"];
            array.finish_segment();
        }
    }
    for (ArrayScorer& array : arrays) array.finish();
    for (ArrayScorer& array : arrays) array.publish();
}

}  // namespace imputiq::evaluate
