#include "apps/prepare/study/chunk_selection.hpp"

#include <nlohmann/json.hpp>

#include <cmath>
#include <ranges>

#include "apps/prepare/maps.hpp"
#include "util/format.hpp"

namespace imputiq::prepare {
namespace {

harmonize::Haploidy select_members(const harmonize::Haploidy& haploidy,
                                   std::span<const std::size_t> members) {
    if (haploidy.span.empty()) return {};
    harmonize::Haploidy selected{haploidy.span, std::vector<Word>(count_words(members.size()))};
    for (std::size_t index = 0; index < members.size(); ++index)
        set_bit(selected.samples, index, test_bit(haploidy.samples, members[index]));
    return selected;
}

PanelLocation locate_panel(StudySources& sources, const StudyChromosome& chromosome,
                           const StudyOptions& options) {
    if (!sources.panel() && !options.keep_phase) return {};
    const GenotypeFiles& files = sources.panel() ? *sources.panel() : sources.cohort();
    const auto& keys = sources.panel() ? chromosome.panel_keys : chromosome.cohort_keys;
    return {keys, {std::from_range, files.find_file_indices(keys)}};
}

}  // namespace

std::vector<PlannedChunk> plan_chunks(StudySources& sources, const StudyDecisions& decisions,
                                      const GeneticMap& map, const StudyOptions& options) {
    if (options.design == "none") return {};
    const SampleAssignment& assignment = decisions.assignment;
    std::vector<PlannedChunk> chunks;
    for (std::size_t index = 0; index < sources.chromosomes().size(); ++index) {
        const StudyChromosome& chromosome = sources.chromosomes()[index];
        const ChromosomePloidy& ploidy = decisions.ploidies[index];
        PlannedChunk chunk{.chrom = chromosome.name,
                           .panel_location = locate_panel(sources, chromosome, options),
                           .cohort_haploidy = select_members(ploidy.cohort, assignment.cohort),
                           .panel_haploidy = select_members(
                               sources.panel() ? ploidy.panel : ploidy.cohort, assignment.panel)};
        const ChromosomeMap& chromosome_map = map.get_chromosome(chromosome.name);
        for (const study::Chunk& intervals :
             study::split_into_chunks(sources.region(), chromosome.span, ploidy.cohort.span,
                                      options.chunk_size, options.buffer)) {
            chunk.name = format_text("chunk{:04}", chunks.size() + 1);
            chunk.intervals = intervals;
            chunk.window_cm =
                std::floor(extract_map_points(chromosome_map, intervals.buffered).back().cm);
            chunks.push_back(chunk);
        }
    }
    if (options.batch_contigs) batch_small_contigs(chunks, options.chunk_size);
    return chunks;
}

std::vector<PlannedChunk> sample_windows(std::span<const PlannedChunk> chunks,
                                         const StudyOptions& options, Results& results) {
    const auto windows = group_by_file(chunks);
    std::vector<PlannedChunk> sampled;
    const auto indices = study::sample_systematically(
        windows.size(), static_cast<std::size_t>(options.sample_windows), options.seed);
    for (const std::size_t index : indices) sampled.append_range(windows[index]);
    if (indices.size() == windows.size()) return sampled;

    results.summary()["sampled_windows"] = {{"windows", indices.size()},
                                            {"all_windows", windows.size()},
                                            {"window_size", options.chunk_size},
                                            {"sites", count_truth_sites(sampled)},
                                            {"all_sites", count_truth_sites(chunks)}};
    results.warn(format_text(
        "These results describe a random sample of {} of the {} windows of up to {} bases, which "
        "holds {} of the cohort's {} sites. Means are estimates, and counts of variants are those "
        "of the sample.",
        indices.size(), windows.size(), options.chunk_size, count_truth_sites(sampled),
        count_truth_sites(chunks)));
    return sampled;
}

}  // namespace imputiq::prepare
