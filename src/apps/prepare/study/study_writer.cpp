#include "apps/prepare/study/study_writer.hpp"

#include <optional>

#include "harmonize/panel_checks.hpp"
#include "io/vcf/site_origin.hpp"
#include "util/format.hpp"

namespace imputiq::prepare {
namespace {

std::vector<std::string> make_contig_lines(StudySources& sources) {
    const ContigLengths& lengths = sources.cohort().contig_lengths();
    std::vector<std::string> lines;
    for (const StudyChromosome& chromosome : sources.chromosomes()) {
        const auto length_entry = lengths.find(get_chromosome_key(chromosome.name));
        // PLINK states the last position for a length, which would mislead a check of builds.
        const bool is_true_length =
            length_entry != lengths.end() && length_entry->second > chromosome.span.last + 1;
        lines.push_back("##contig=<ID=" + chromosome.name +
                        (is_true_length ? ",length=" + std::to_string(length_entry->second) : "") +
                        ">");
    }
    return lines;
}

}  // namespace

StudyWriter::StudyWriter(StudySources& sources, const SampleAssignment& assignment,
                         std::span<PlannedChunk> chunks, const StudyOptions& options,
                         Results& results)
    : sources_(sources),
      options_(options),
      results_(results),
      cohort_(sources.cohort().samples(), assignment.cohort),
      panel_((sources.panel() ? *sources.panel() : sources.cohort()).samples(), assignment.panel),
      contig_lines_(make_contig_lines(sources)),
      cohort_writer_(
          results.get_output_path(".cohort.vcf.gz"), cohort_.names(), PhaseOutput::keep,
          options.design == "none" ? declare_origin_flags(contig_lines_) : contig_lines_),
      site_table_(results.get_output_path(".sites.tsv.gz")),
      chunk_writer_(
          chunks,
          options.writes_chunk_files()
              ? std::optional(ChunkLayout{
                    cohort_.names(), make_panel_aliases(assignment.panel.size(), cohort_.names()),
                    index_contig_lines(contig_lines_),
                    options.is_cohort_panel() && !options.keep_phase ? PhaseOutput::erase
                                                                     : PhaseOutput::keep})
              : std::nullopt,
          results) {
    if (options.site_list)
        site_list_.emplace(results.get_output_path(".site_list.vcf.gz"), contig_lines_);
    site_table_.write("#chrom\tpos\tid\tref\talt\tclass\n");
}

void StudyWriter::write_chromosome(const StudyChromosome& chromosome,
                                   const ChromosomePloidy& ploidy, AlignmentRules rules) {
    chunk_writer_.start_chromosome(chromosome.name);
    sources_.for_each_position("writing", chromosome, rules, [&](JointPosition& position) {
        const auto panel = chunk_writer_.advance_to(position.pos) ? extract_panel(position, ploidy)
                                                                  : std::vector<GenotypeRecord>();
        const auto cohort = extract_cohort(position, ploidy.cohort);
        for (const GenotypeRecord& record : cohort) {
            cohort_writer_.write(record);
            if (site_list_) site_list_->write(record.site);
        }
        chunk_writer_.write(cohort, panel);
    });
}

std::vector<GenotypeRecord> StudyWriter::extract_cohort(JointPosition& position,
                                                        const harmonize::Haploidy& haploidy) {
    for (const auto& skipped : position.cohort.skipped)
        write_site_row(skipped.site, get_skip_reason_name(skipped.reason));
    std::vector<GenotypeRecord> retained;
    for (std::size_t index = 0; index < position.alignments.size(); ++index) {
        GenotypeRecord& record = position.cohort.records[index];
        const AlignmentStatus status = position.alignments[index].status;
        if (status != AlignmentStatus::same) write_site_row(record.site, get_status_name(status));
        if (!is_retained(status)) continue;
        if (record.zero_depth_count > 0)
            results_.counts("cohort_calls")["zero_depth"] += record.zero_depth_count;
        haploidy.apply(record, results_.counts("cohort_calls"));
        retained.push_back(cohort_.apply(std::move(record)));
    }
    harmonize::sort_by_alleles(retained);
    return retained;
}

/// Call it before extract_cohort, which moves the cohort's records out of `position`.
std::vector<GenotypeRecord> StudyWriter::extract_panel(JointPosition& position,
                                                       const ChromosomePloidy& ploidy) {
    // A panel that is not phased again cannot have missing calls.
    const auto policy = options_.needs_phasing() ? harmonize::HeterozygotePolicy::set_missing
                                                 : harmonize::HeterozygotePolicy::use_first_allele;
    std::vector<GenotypeRecord> retained;
    if (options_.is_cohort_panel()) {
        Counts ignored_counts;
        for (GenotypeRecord record : position.cohort.records) {
            if (record.site.alt == ".") continue;
            ploidy.cohort.apply(record, ignored_counts, policy);
            retained.push_back(cohort_.apply(std::move(record)));
        }
        harmonize::sort_by_alleles(retained);
    }
    for (GenotypeRecord& record : position.panel.records) {
        ploidy.panel.apply(record, results_.counts("panel_calls"), policy);
        retained.push_back(panel_.apply(std::move(record)));
    }
    if (!options_.needs_phasing()) {
        const std::string path = (sources_.panel() ? *sources_.panel() : sources_.cohort()).name();
        const char* remedy = options_.is_cohort_panel()
                                 ? "Omit --keep-phase, and each panel is phased anew."
                                 : "Add --phase-panel to phase and complete it.";
        for (const GenotypeRecord& record : retained)
            harmonize::validate_panel_record(record, path, panel_.names(), remedy);
    }
    return retained;
}

void StudyWriter::write_site_row(const Site& site, std::string_view reason) {
    site_table_.write(format_text("{}\t{}\t{}\t{}\t{}\t{}\n", site.chrom, site.pos, site.id,
                                  site.ref, site.alt, reason));
}

void StudyWriter::write_chromosomes(const StudyDecisions& decisions, std::size_t first,
                                    std::size_t count) {
    for (std::size_t index = first; index < first + count; ++index) {
        write_chromosome(sources_.chromosomes()[index], decisions.ploidies.at(index),
                         decisions.rules);
    }
    chunk_writer_.close();
    cohort_writer_.close();
    if (site_list_) site_list_->close();
    site_table_.close();
}

}  // namespace imputiq::prepare
