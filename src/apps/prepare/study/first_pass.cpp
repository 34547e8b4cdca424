#include "apps/prepare/study/first_pass.hpp"

#include <algorithm>
#include <utility>

#include "genome/alleles.hpp"
#include "harmonize/strand.hpp"
#include "util/error.hpp"
#include "util/format.hpp"

namespace imputiq::prepare {
namespace {

void describe_files(const GenotypeFiles& files, harmonize::SiteSample& sample) {
    sample.name = files.name();
    sample.contig_lengths = files.contig_lengths();
    sample.declared_build = files.declared_build();
}

/// Assigns each site of cohort and panel to one class, and collects the evidence that they match.
class SiteClassifier {
public:
    explicit SiteClassifier(Results& results) : results_(results) {}

    void add(const JointPosition& position, const StudyChromosome& chromosome) {
        Counts& cohort = results_.counts("cohort_sites");
        std::int64_t shared_count = 0;
        for (std::size_t index = 0; index < position.alignments.size(); ++index) {
            const Site& site = position.cohort.records[index].site;
            const AlignmentStatus status = position.alignments[index].status;
            ++cohort[std::string(get_status_name(status))];
            // A record without ALT would match the positions of any build.
            if (position.had_alt[index]) overlap_.add_left(chromosome.name, site);
            if (!is_shared(status)) continue;
            ++shared_count;
            if (is_strand_ambiguous(site))
                ++matches_.ambiguous[std::string(get_status_name(status))];
            if (!position.panel.records.empty())
                add_strand_evidence(position.cohort.records[index], position.alignments[index],
                                    position.panel);
        }
        for (const auto& skipped : position.cohort.skipped)
            ++cohort[get_skip_reason_name(skipped.reason)];
        matches_.shared += shared_count;
        matches_.cohort += std::ssize(position.cohort.records);
        add_panel(position, chromosome, shared_count);
    }

    /// Sets `matches` and `overlap`.
    void store_evidence(ChromosomeScan& scan) const {
        scan.matches = matches_;
        scan.matches.strand = strand_evidence_.to_counts();
        scan.overlap = overlap_.get_statistics();
    }

private:
    void add_strand_evidence(const GenotypeRecord& record, Alignment alignment,
                             const PositionRecords<GenotypeRecord>& panel) {
        const Genotypes& panel_calls = panel.records[alignment.panel_index].calls;
        strand_evidence_.add_match(alignment.alleles);
        strand_evidence_.add_agreement(
            record.site, harmonize::compute_frequency_agreement(record.calls.count_alleles(),
                                                                panel_calls.count_alleles()));
    }

    void add_panel(const JointPosition& position, const StudyChromosome& chromosome,
                   std::int64_t shared_count) {
        if (position.panel.records.empty() && position.panel.skipped.empty() &&
            position.panel_no_alt_count == 0)
            return;
        Counts& panel = results_.counts("panel_sites");
        panel["shared"] += shared_count;
        panel["not_in_cohort"] += std::ssize(position.panel.records) - shared_count;
        if (position.panel_no_alt_count > 0) panel["no_alt_allele"] += position.panel_no_alt_count;
        for (const auto& skipped : position.panel.skipped)
            ++panel[get_skip_reason_name(skipped.reason)];
        if (chromosome.span.contains(position.pos)) {
            matches_.panel += std::ssize(position.panel.records);
        }
        for (const auto& record : position.panel.records)
            overlap_.add_right(chromosome.name, record.site);
    }

    Results& results_;
    harmonize::SiteOverlap overlap_;
    harmonize::StrandEvidence strand_evidence_;
    MatchCounts matches_;
};

}  // namespace

ChromosomeScan scan_chromosomes(StudySources& sources, std::span<const StudyChromosome> chromosomes,
                                const StudyOptions& options, Results& results) {
    const std::size_t cohort_size = sources.cohort().samples().size();
    const std::size_t panel_size = sources.panel() ? sources.panel()->samples().size() : 0;
    const AlignmentRules rules{.swap_indels = options.provisional_ref};
    const harmonize::PloidyRules ploidy_rules(options.ploidy, sources.cohort().samples());
    SiteClassifier classifier(results);
    study::MarkerSampler sampler;
    ChromosomeScan scan{.missing_call_counts = std::vector<double>(cohort_size)};
    const Genotypes no_calls;

    for (const StudyChromosome& chromosome : chromosomes) {
        harmonize::PloidyDetector ploidy(ploidy_rules, chromosome.name, cohort_size, panel_size);
        sources.for_each_position(
            "checking", chromosome, rules, [&](const JointPosition& position) {
                classifier.add(position, chromosome);
                for (const auto& record : position.panel.records)
                    ploidy.add_panel(record.calls, position.pos);
                for (std::size_t index = 0; index < position.alignments.size(); ++index) {
                    const GenotypeRecord& record = position.cohort.records[index];
                    const Alignment alignment = position.alignments[index];
                    ploidy.add_cohort(record.calls, position.pos);
                    for_each_bit(record.calls.missing(),
                                 [&](std::size_t sample) { ++scan.missing_call_counts[sample]; });
                    if (!is_shared(alignment.status) || options.design == "none") continue;
                    sampler.add_site(record.site, record.calls,
                                     panel_size > 0
                                         ? position.panel.records[alignment.panel_index].calls
                                         : no_calls);
                }
            });
        scan.ploidies.push_back(ploidy.resolve());
    }
    classifier.store_evidence(scan);
    scan.markers = sampler.take_markers();
    return scan;
}

void FirstPass::add_scan(ChromosomeScan scan) {
    matches_.shared += scan.matches.shared;
    matches_.cohort += scan.matches.cohort;
    matches_.panel += scan.matches.panel;
    add_counts(matches_.ambiguous, scan.matches.ambiguous);
    add_counts(matches_.strand, scan.matches.strand);
    overlap_.add_statistics(scan.overlap);
    ploidies_.append_range(scan.ploidies);
    missing_call_counts_.resize(scan.missing_call_counts.size());
    add_elementwise(missing_call_counts_, scan.missing_call_counts);
    sampler_.add_markers(std::move(scan.markers));
}

void FirstPass::check_overlap(const GenotypeFiles& cohort, const GenotypeFiles& panel) {
    describe_files(cohort, overlap_.left);
    describe_files(panel, overlap_.right);
    const auto mismatch = overlap_.find_mismatch();
    if (!mismatch && matches_.shared > 0) return;
    throw InputError(
        format_text("{}: only {} of its {} sites match the panel {}, which has {} there{}",
                    cohort.name(), matches_.shared, matches_.cohort, panel.name(), matches_.panel,
                    mismatch.value_or("")),
        "Put both on one genome build (CrossMap, bcftools +liftover), with 1-based positions.");
}

bool FirstPass::exclude_ambiguous_on_conflict(Results& results) const {
    Counts& cohort = results.counts("cohort_sites");
    const std::int64_t excluded_count = sum_counts(matches_.ambiguous);
    const auto conflict = harmonize::StrandEvidence(matches_.strand).find_conflict();
    if (excluded_count == 0 || !conflict) return false;
    for (const auto& [status, site_count] : matches_.ambiguous) cohort[status] -= site_count;
    cohort["strand_ambiguous"] = excluded_count;
    results.counts("panel_sites")["shared"] -= excluded_count;
    results.counts("panel_sites")["not_in_cohort"] += excluded_count;
    results.warn(format_text(
        "Against the panel, {}. So the strand of {} A/T and C/G SNPs is unknown, and they are "
        "excluded. --trust-strand keeps them.",
        *conflict, excluded_count));
    return true;
}

FirstPassStatistics FirstPass::finish(StudySources& sources, const StudyOptions& options,
                                      Results& results) {
    for (const ChromosomePloidy& ploidy : ploidies_) {
        for (const std::string& warning : ploidy.warnings) results.warn(warning);
    }
    if (matches_.cohort == 0) {
        throw InputError(sources.cohort().name() + ": none of its sites is usable",
                         "The summary counts the exclusions by reason; check --pass-only.");
    }
    if (sources.panel()) check_overlap(sources.cohort(), *sources.panel());
    const AlignmentRules rules{
        .swap_indels = options.provisional_ref,
        .drop_ambiguous = !options.trust_strand && exclude_ambiguous_on_conflict(results)};
    std::vector<double> call_rates;
    for (const double missing_count : missing_call_counts_)
        call_rates.push_back(1 - missing_count / static_cast<double>(matches_.cohort));
    const std::size_t panel_size = sources.panel() ? sources.panel()->samples().size() : 0;
    return {rules, std::move(ploidies_), std::move(call_rates),
            sampler_.build_fingerprints(sources.cohort().samples().size(), panel_size)};
}

}  // namespace imputiq::prepare
