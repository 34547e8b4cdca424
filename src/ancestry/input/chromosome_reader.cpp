#include "ancestry/input/chromosome_reader.hpp"

#include <algorithm>
#include <ranges>
#include <span>

#include "ancestry/input/panel_duplicates.hpp"
#include "ancestry/models/allele_counts.hpp"
#include "ancestry/models/grid.hpp"
#include "harmonize/strand.hpp"
#include "util/error.hpp"
#include "util/format.hpp"
#include "util/text.hpp"

namespace imputiq::ancestry {
namespace {

constexpr std::size_t min_marker_count = 30;
constexpr double max_mean_gap_cm = 2;
constexpr std::size_t max_fingerprint_markers = 2048;

template <class Value>
void select_rows(std::vector<Value>& values, const std::vector<std::uint32_t>& retained_markers,
                 std::size_t column_count = 1) {
    std::vector<Value> rows;
    rows.reserve(retained_markers.size() * column_count);
    for (const std::uint32_t row : retained_markers)
        rows.append_range(std::span(values).subspan(row * column_count, column_count) |
                          std::views::as_rvalue);
    values = std::move(rows);
}

/// Sets the map positions, and assigns each position to its nearest marker in cM.
void assign_map_positions(ChromosomeData& chromosome, const ChromosomeMap& map) {
    const auto get_cm = [&](std::int64_t pos) { return map.interpolate_cm(pos); };
    const std::vector site_cm(std::from_range,
                              chromosome.positions | std::views::transform(get_cm));
    MarkerGrid grid(chromosome.marker_sites, site_cm);
    chromosome.model_input.cm = std::move(grid.cm);
    chromosome.first_sites = std::move(grid.ends);
    chromosome.first_sites.insert(chromosome.first_sites.begin(), 0);
    for (const std::size_t site : chromosome.first_sites) {
        chromosome.boundaries_cm.push_back(site_cm[std::min(site, site_cm.size() - 1)]);
    }
}

std::vector<AlleleCounts> count_panel_alleles(const ModelInput& model_input) {
    AlleleCounter counter(model_input.marker_count(), model_input.ancestry_count);
    for (std::size_t index = 0; index < model_input.reference->batch_count(); ++index) {
        counter.add(
            label_unadmixed(model_input.reference->load(index), model_input.reference_ancestry));
    }
    return counter.counts({});
}

SiteFilter make_cohort_filter(const AncestrySettings& settings,
                              const std::optional<std::vector<std::string>>& selected_chromosomes,
                              Counts& skipped) {
    SiteFilter filter{.region = Region::parse(settings.region), .skipped = &skipped};
    if (selected_chromosomes)
        filter.is_selected = [&selected_chromosomes](const Site& site) {
            return std::ranges::contains(*selected_chromosomes, site.chrom);
        };
    return filter;
}

}  // namespace

/// The state of the chromosome that is being read.
struct ChromosomeReader::ChromosomeReadState {
    harmonize::PloidyDetector ploidy;
    harmonize::StrandEvidence strands;
    std::optional<std::string> strand_conflict;
    std::unique_ptr<ChromosomeData> chromosome = std::make_unique<ChromosomeData>();
    bool is_in_panels = true;
    harmonize::SiteOverlap overlap;
    Counts site_counts;
    Counts allele_counts;
    std::vector<bool> strand_ambiguous;
    std::vector<std::uint32_t> retained_markers;
    study::MarkerSampler fingerprint_markers{max_fingerprint_markers};
    /// The number of markers before the first record that is flagged as typed, if there is one.
    std::optional<std::size_t> first_typed_marker;

    /// Imputed genotypes are mosaics of the imputation panel, and so have that panel's ancestry.
    /// Where typed records are flagged, the unflagged ones are imputed.
    [[nodiscard]] bool is_imputed(SiteOrigin origin) const {
        return origin == SiteOrigin::imputed ||
               (origin == SiteOrigin::unflagged && first_typed_marker);
    }
};

GenotypeReader open_cohort(const AncestrySettings& settings, const AncestryStudy& study,
                           SiteFilter filter) {
    GenotypeReader reader(settings.genotypes, {.sites = std::move(filter),
                                               .pass_only = settings.pass_only,
                                               .open_file_count = 2,
                                               .reads_origin = true});
    reader.select_samples(study.samples);
    return reader;
}

ChromosomeReader::ChromosomeReader(const AncestrySettings& settings, const AncestryStudy& study,
                                   Results& results,
                                   std::optional<std::vector<std::string>> selected_chromosomes)
    : settings_(settings),
      study_(study),
      results_(results),
      selected_chromosomes_(std::move(selected_chromosomes)),
      cohort_(open_cohort(settings, study,
                          make_cohort_filter(settings, selected_chromosomes_, site_counts_))) {
    if (study.has_panels()) panels_.emplace(settings, study);
}

bool ChromosomeReader::has_more() {
    const Region region = Region::parse(settings_.region);
    for (const Site* site = cohort_.peek(); site != nullptr; site = cohort_.peek()) {
        const bool is_selected =
            !selected_chromosomes_ || std::ranges::contains(*selected_chromosomes_, site->chrom);
        if (is_selected && site->pos > 0 && region.contains(site->chrom, site->pos)) return true;
        cohort_.next(position_);
    }
    return false;
}

std::unique_ptr<ChromosomeData> ChromosomeReader::next() {
    while (has_more()) {
        ChromosomeReadState state{.ploidy{study_.ploidy_rules, cohort_.peek()->chrom,
                                          study_.samples.size(), study_.reference_samples.size()}};
        ChromosomeData& chromosome = *state.chromosome;
        chromosome.name = cohort_.peek()->chrom;
        const auto make_store = [&](const char* name, std::size_t sample_count) {
            return std::make_unique<GenotypeStore>(results_.get_scratch_path(name), sample_count);
        };
        chromosome.cohort = make_store("cohort", study_.samples.size());
        if (settings_.ignore_phase) chromosome.cohort->ignore_phase();
        if (!study_.reference_samples.empty())
            chromosome.reference = make_store("reference", study_.reference_samples.size());
        state.overlap.left.name = settings_.genotypes;
        state.overlap.left.contig_lengths = cohort_.header().contig_lengths;
        state.overlap.left.declared_build = cohort_.header().declared_build;
        state.is_in_panels =
            !panels_ || panels_->start_chromosome(chromosome.name, state.overlap.right);
        while (cohort_.peek() != nullptr && cohort_.peek()->chrom == chromosome.name)
            read_position(state);
        filter_markers(state);

        const std::string reason = get_exclusion_reason(state);
        if (reason.empty()) {
            imputiq::add_counts(site_counts_, state.site_counts);
            imputiq::add_counts(allele_counts_, state.allele_counts);
            finalize_chromosome(state);
            return std::move(state.chromosome);
        }
        has_excluded_imputed_sites_ |= state.site_counts.contains("imputed");
        site_counts_["chromosome_left_out"] += sum_counts(state.site_counts);
        if (excluded_chromosomes_.empty())
            first_exclusion_reason_ = "chromosome " + quote(chromosome.name) + " " + reason;
        excluded_chromosomes_.push_back(chromosome.name);
    }
    finish();
    return nullptr;
}

void ChromosomeReader::read_position(ChromosomeReadState& state) {
    const std::int64_t pos = cohort_.peek()->pos;
    cohort_.next(position_);
    const auto is_outside = [](const SkippedSite& site) {
        return site.reason == SkipReason::outside_region || site.reason == SkipReason::unplaced;
    };
    if (position_.records.empty() && std::ranges::all_of(position_.skipped, is_outside)) return;
    ChromosomeData& chromosome = *state.chromosome;
    chromosome.positions.push_back(pos);
    const bool is_in_panels = !panels_ || panels_->advance_to(chromosome.name, pos, state.overlap);
    if (!state.first_typed_marker &&
        std::ranges::contains(position_.records, SiteOrigin::typed, &GenotypeRecord::origin))
        state.first_typed_marker = chromosome.marker_sites.size();
    bool has_marker = false;
    for (GenotypeRecord& record : position_.records) {
        state.ploidy.add_cohort(record.calls, pos);
        if (panels_ && record.site.alt != ".") state.overlap.add_left(chromosome.name, record.site);
        const harmonize::SiteMatch match =
            panels_ && is_in_panels ? panels_->match(record.site) : harmonize::SiteMatch{};
        if (state.is_imputed(record.origin)) {
            ++state.site_counts["imputed"];
        } else if (has_marker) {
            ++state.site_counts["further_allele"];
        } else if (panels_ && !match) {
            const bool has_conflict = is_in_panels && panels_->has_reference_conflict(record.site);
            ++state.site_counts[has_conflict ? "allele_conflict" : "not_in_reference"];
        } else {
            has_marker = true;
            add_marker(state, record, match);
        }
    }
}

void ChromosomeReader::add_marker(ChromosomeReadState& state, GenotypeRecord& record,
                                  harmonize::SiteMatch match) {
    ChromosomeData& chromosome = *state.chromosome;
    const Site& site = record.site;
    const Genotypes& calls = record.calls;
    if (record.zero_depth_count > 0)
        state.allele_counts["zero_depth_calls"] += record.zero_depth_count;
    // A record without ALT takes it from the panels.
    const Site& variant = panels_ && site.alt == "." ? panels_->get_site(match) : site;
    if (panels_) {
        const double panel_frequency = panels_->store_record(match, chromosome, state.ploidy);
        if (chromosome.reference)
            state.fingerprint_markers.add_site(variant, calls, panels_->get_calls(match));
        state.strands.add_match(match.alleles);
        state.strands.add_agreement(
            variant, harmonize::compute_frequency_agreement(
                         harmonize::compute_alt_frequency(calls.count_alleles()), panel_frequency));
    }
    if (is_swapped(match.alleles)) ++state.allele_counts["swapped"];
    if (is_flipped(match.alleles)) ++state.allele_counts["flipped"];
    chromosome.cohort->add(calls);
    chromosome.marker_sites.push_back(static_cast<std::uint32_t>(chromosome.positions.size() - 1));
    chromosome.marker_labels.push_back(site.id + '\t' + site.ref + '\t' + site.alt);
    state.strand_ambiguous.push_back(is_strand_ambiguous(variant));
}

void ChromosomeReader::filter_markers(ChromosomeReadState& state) {
    if (!settings_.trust_strand) state.strand_conflict = state.strands.find_conflict();
    for (std::uint32_t marker = 0; marker < state.strand_ambiguous.size(); ++marker) {
        if (marker < state.first_typed_marker.value_or(0)) {
            ++state.site_counts["imputed"];
        } else if (state.strand_conflict && state.strand_ambiguous[marker]) {
            ++state.site_counts["strand_ambiguous"];
        } else {
            state.retained_markers.push_back(marker);
        }
    }
    state.site_counts["marker"] = std::ssize(state.retained_markers);
}

std::string ChromosomeReader::get_exclusion_reason(const ChromosomeReadState& state) const {
    if (!state.is_in_panels) return "is not in the reference";
    const ChromosomeData& chromosome = *state.chromosome;
    const std::size_t marker_count = state.retained_markers.size();
    std::string description = panels_
                                  ? format_text("shares only {} of its {} sites with the reference",
                                                marker_count, chromosome.positions.size())
                                  : format_text("has only {} usable sites", marker_count);
    if (const auto imputed_count = get_count(state.site_counts, "imputed"); imputed_count > 0)
        description += format_text(" (not counting {} imputed ones)", imputed_count);
    const auto mismatch = panels_ ? state.overlap.find_mismatch() : std::nullopt;
    if (marker_count < min_marker_count)
        return format_text("{}, and {} are needed{}", description, min_marker_count,
                           mismatch.value_or(""));
    if (mismatch) return description + *mismatch;
    const std::int64_t first_pos = chromosome.positions.front();
    const std::int64_t last_pos = chromosome.positions.back();
    const ChromosomeMap& map = study_.map.get_covering_map(chromosome.name, first_pos, last_pos);
    const double length_cm = map.interpolate_cm(last_pos) - map.interpolate_cm(first_pos);
    if (length_cm > max_mean_gap_cm * static_cast<double>(marker_count))
        return format_text("{}, fewer than one in 2 cM over {:.1f} cM", description, length_cm);
    return length_cm > 0 ? "" : "spans 0 cM on the genetic map";
}

/// Requires that `marker_sites` holds only the retained markers.
void ChromosomeReader::finish_genotypes(ChromosomeReadState& state) {
    ChromosomeData& chromosome = *state.chromosome;
    const harmonize::ChromosomePloidy ploidy = state.ploidy.resolve();
    warnings_.append_range(ploidy.warnings);
    const auto count_markers_before = [&](std::int64_t pos) {
        const auto is_before = [&](std::uint32_t site) { return chromosome.positions[site] < pos; };
        return static_cast<std::uint32_t>(
            std::ranges::count_if(chromosome.marker_sites, is_before));
    };
    const MarkerRange haploid_markers{count_markers_before(ploidy.cohort.span.first),
                                      count_markers_before(ploidy.cohort.span.last + 1)};
    chromosome.cohort->finish(state.retained_markers, ploidy.cohort.samples, haploid_markers);
    if (chromosome.reference)
        chromosome.reference->finish(state.retained_markers, ploidy.panel.samples, haploid_markers);
}

void ChromosomeReader::finalize_chromosome(ChromosomeReadState& state) {
    ChromosomeData& chromosome = *state.chromosome;
    const std::vector<std::uint32_t>& retained_markers = state.retained_markers;
    if (get_count(state.site_counts, "strand_ambiguous") > 0) {
        if (first_strand_conflict_.empty()) first_strand_conflict_ = *state.strand_conflict;
        strand_conflict_chromosomes_.push_back(chromosome.name);
    }
    if (++usable_count_ > 1 && study_.map.has_unnamed_chromosome()) {
        throw InputError(
            settings_.map + ": the map names no chromosome, and the genotypes have several",
            "Give a map with a chromosome column, or choose one with --region.");
    }
    select_rows(chromosome.marker_sites, retained_markers);
    select_rows(chromosome.marker_labels, retained_markers);
    const ChromosomeMap& map = study_.map.get_chromosome(chromosome.name);
    assign_map_positions(chromosome, map);
    chromosome.overhang_bp =
        map.compute_overhang_bp(chromosome.positions.front(), chromosome.positions.back());
    ModelInput& model_input = chromosome.model_input;
    model_input.ancestry_count = study_.ancestry_names.size();
    model_input.sampled = study_.sampled;
    model_input.seed = settings_.seed;
    finish_genotypes(state);
    model_input.cohort = chromosome.cohort.get();
    if (chromosome.reference) {
        model_input.reference = chromosome.reference.get();
        model_input.reference_ancestry = study_.reference_ancestry;
        exclude_panel_duplicates(study_,
                                 state.fingerprint_markers.build_fingerprints(
                                     study_.samples.size(), study_.reference_samples.size()),
                                 chromosome);
        duplicated_samples_.insert_range(std::views::values(chromosome.panel_duplicates));
        model_input.panel_counts = count_panel_alleles(model_input);
    } else if (panels_) {
        select_rows(model_input.panel_counts, retained_markers, model_input.ancestry_count);
    } else {
        model_input.panel_counts.resize(retained_markers.size() * model_input.ancestry_count);
    }
}

void ChromosomeReader::finish() {
    if (panels_) panels_->finish();
    if (!strand_conflict_chromosomes_.empty()) {
        warnings_.push_back(format_text(
            "A/T and C/G SNPs are excluded on {}: on the first, against the panels, {}. "
            "--trust-strand retains them.",
            format_examples(strand_conflict_chromosomes_), first_strand_conflict_));
    }
    if (!duplicated_samples_.empty()) {
        warnings_.push_back(
            "Some samples are also in a panel, and are called without those copies: " +
            format_examples(std::vector(std::from_range, duplicated_samples_)) + ".");
    }
    if (usable_count_ > 0) {
        if (excluded_chromosomes_.empty()) return;
        warnings_.push_back("No calls were made on " + format_examples(excluded_chromosomes_) +
                            ": " + first_exclusion_reason_ + ".");
        return;
    }
    results_.counts("sites") = site_counts_;
    if (excluded_chromosomes_.empty()) {
        throw InputError(
            settings_.genotypes + ": there are no sites in the region " + quote(settings_.region),
            "Check --region against the file's chromosome names and positions.");
    }
    if (has_excluded_imputed_sites_) {
        throw InputError(settings_.genotypes + ": " + first_exclusion_reason_,
                         "Include the typed sites, and give a reference that has them: imputed "
                         "genotypes have the ancestry of the imputation panel.");
    }
    throw InputError(settings_.genotypes + ": " + first_exclusion_reason_,
                     panels_
                         ? "Give a reference on the same genome build that has the cohort's sites."
                         : "Give a longer or denser region.");
}

}  // namespace imputiq::ancestry
