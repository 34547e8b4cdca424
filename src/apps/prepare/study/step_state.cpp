#include "apps/prepare/study/step_state.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <fstream>
#include <span>

#include "io/stream/output_file.hpp"
#include "util/error.hpp"

template <>
struct nlohmann::adl_serializer<imputiq::Genotypes> {
    static void to_json(json& output, const imputiq::Genotypes& calls) {
        const auto bytes = std::as_bytes(calls.planes());
        const auto* first = reinterpret_cast<const std::uint8_t*>(bytes.data());
        output = {calls.size(), json::binary({first, first + bytes.size()})};
    }
    static void from_json(const json& input, imputiq::Genotypes& calls) {
        calls = imputiq::Genotypes(input.at(0).get<std::size_t>());
        const auto source = std::as_bytes(std::span(input.at(1).get_binary()));
        const auto destination = std::as_writable_bytes(calls.planes());
        std::copy_n(source.begin(), std::min(source.size(), destination.size()),
                    destination.begin());
    }
};

/// Stores only whether there is an index: each task looks up its own range.
template <>
struct nlohmann::adl_serializer<std::optional<imputiq::IndexedRange>> {
    static void to_json(json& output, const std::optional<imputiq::IndexedRange>& range) {
        output = range.has_value();
    }
    static void from_json(const json& input, std::optional<imputiq::IndexedRange>& range) {
        if (input.get<bool>()) range.emplace();
    }
};

namespace imputiq {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Interval, first, last)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Site, chrom, pos, id, ref, alt)
}  // namespace imputiq

namespace imputiq::harmonize {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GenotypeFiles::FileChromosome, name, span, site_count,
                                   rank_in_file)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Haploidy, span, samples)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ChromosomePloidy, cohort, panel, has_diploid_coding,
                                   is_absent_in_some_samples, warnings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AlignmentRules, swap_indels, drop_ambiguous)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GenotypeFiles::FileScan, path, samples, contig_lengths,
                                   declared_build, chromosomes, excluded_counts, indexed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SiteOverlap::OverlapWindow, span, possible, length_bp, shared,
                                   control_pairs, allele_comparisons, allele_conflicts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SiteOverlap::ChromosomeOverlap, name, position_counts, windows)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SiteOverlap::Statistics, chromosomes, adjacent_pairs, left_sites,
                                   right_sites)
}  // namespace imputiq::harmonize

namespace imputiq::study {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Fingerprints::FingerprintMarker, rank, heterozygosity, cohort,
                                   panel, genome_order)
}  // namespace imputiq::study

namespace imputiq::prepare {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StudyFileScans, cohort, panel)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StudyPart, name, first_chromosome, chromosome_count,
                                   cohort_files, panel_files, keys)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StudyLayout, files, parts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MatchCounts, shared, cohort, panel, ambiguous, strand)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ChromosomeScan, matches, overlap, ploidies, missing_call_counts,
                                   markers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SampleAssignment, cohort, panel, folds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StudyDecisions, rules, ploidies, assignment)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ChunkSiteCounts, truth, panel, core_panel)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WrittenPart, chunks, cohort_bytes)
}  // namespace imputiq::prepare

namespace imputiq::prepare {

template <class State>
void write_state(const State& state, Results& results) {
    std::string bytes;
    nlohmann::json::to_msgpack(state, bytes);
    write_file(results.get_output_path(".state"), bytes);
}

template <class State>
State read_state(const std::string& prefix) {
    try {
        return nlohmann::json::from_msgpack(std::ifstream(prefix + ".state")).get<State>();
    } catch (const nlohmann::json::exception& error) {
        throw InputError(prefix + ".state: it is not the expected step's result: " + error.what(),
                         "Give the --out of that step, from this version.");
    }
}

template void write_state(const GenotypeFiles::FileScan&, Results&);
template GenotypeFiles::FileScan read_state(const std::string&);
template void write_state(const StudyLayout&, Results&);
template StudyLayout read_state(const std::string&);
template void write_state(const ChromosomeScan&, Results&);
template ChromosomeScan read_state(const std::string&);
template void write_state(const StudyDecisions&, Results&);
template StudyDecisions read_state(const std::string&);
template void write_state(const WrittenPart&, Results&);
template WrittenPart read_state(const std::string&);

}  // namespace imputiq::prepare
