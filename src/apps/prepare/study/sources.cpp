#include "apps/prepare/study/sources.hpp"

#include <algorithm>
#include <ranges>

#include "genome/samples.hpp"
#include "io/results/cohort_selection.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace imputiq::prepare {
namespace {

GenotypeOptions make_cohort_options(const StudyOptions& options) {
    // A variants-only cohort is a valid truth; masking rejects it as a target.
    // A plain copy retains an imputer's flags, by which local ancestry selects the typed sites.
    return {.pass_only = options.pass_only,
            .min_gq = options.min_gq,
            .min_dp = options.min_dp,
            .allow_variants_only = true,
            .reads_origin = options.design == "none"};
}

std::int64_t count_sites(const GenotypeFiles& files, const std::string& key) {
    std::int64_t site_count = 0;
    for (const auto& file_chromosome : files.get_file_chromosomes(key))
        site_count += file_chromosome.site_count;
    return site_count;
}

std::string list_chromosomes(const GenotypeFiles& files) {
    auto names = std::ranges::to<std::vector>(files.get_keys());
    std::ranges::sort(names, is_chromosome_before);
    return format_examples(names);
}

/// These do not recombine, so the imputers' model does not describe them.
bool is_uniparental(const std::string& key) { return key == "Y" || key == "W" || key == "MT"; }

/// Selects every name that can denote the region's chromosome, or join it as the PARs join X.
ChromosomePredicate make_chromosome_predicate(const Region& region) {
    if (region.is_whole_genome()) return {};
    const std::set<std::string> x_keys{"X", "XY", "23", "25"};
    return [=](const std::string& name) {
        const std::string key = get_chromosome_key(name);
        return !find_matching_chromosomes(region.chrom, {key}).empty() ||
               (x_keys.contains(region.chrom) && x_keys.contains(key));
    };
}

void add_cohort_key(StudyChromosome& chromosome, const GenotypeFiles& cohort,
                    const std::string& key) {
    if (chromosome.name.empty())
        chromosome.name = key == "XY" ? "X" : cohort.get_file_chromosomes(key)[0].name;
    chromosome.cohort_keys.push_back(key);
    for (const auto& file_chromosome : cohort.get_file_chromosomes(key))
        chromosome.span.extend(file_chromosome.span);
}

}  // namespace

StudyFileScans scan_study_files(const StudyOptions& options) {
    const Region region = Region::parse(options.region);
    const auto scan_files = std::views::transform([&](const std::string& path) {
        return GenotypeFiles::scan_file(path, region.with_flanks(options.buffer),
                                        make_chromosome_predicate(region));
    });
    return {{std::from_range, options.genotypes | scan_files},
            {std::from_range, options.panel | scan_files}};
}

StudySources::StudySources(StudyFileScans scans, const StudyOptions& options, Results& results)
    : results_(results),
      region_(Region::parse(options.region)),
      cohort_(std::move(scans.cohort), make_cohort_options(options),
              region_.with_flanks(options.buffer)) {
    results.counts("cohort_sites") = cohort_.excluded_counts();
    if (!options.samples.empty()) select_samples(options.samples);
    if (!scans.panel.empty()) {
        panel_.emplace(std::move(scans.panel),
                       GenotypeOptions{.pass_only = options.pass_only, .is_panel = true},
                       region_.with_flanks(options.buffer));
    }
    pair_chromosomes();
    if (panel_) count_unused_panel();
    if (!chromosomes_.empty()) return;

    if (results.counts("cohort_sites").contains("chromosome_not_in_panel")) {
        throw InputError(cohort_.name() + ": no chromosome (" + list_chromosomes(cohort_) +
                             ") is shared with the panel (" + list_chromosomes(*panel_) + ")",
                         "Give a panel of the same chromosomes.");
    }
    throw InputError(cohort_.name() + ": no site to study" +
                         (options.region.empty() ? "" : " lies in " + quote(options.region)) +
                         " (its chromosomes are " + list_chromosomes(cohort_) + ")",
                     "Check --region. Y and MT are never imputed.");
}

void StudySources::select_samples(const std::string& list_path) {
    const std::vector<std::string> all_names = cohort_.samples();
    const std::vector<std::string> selected_names =
        read_known_samples(list_path, all_names, results_);
    unselected_ = select_names_not_in(all_names, SampleIndex(selected_names));
    cohort_.select_samples(selected_names);
}

/// PLINK keeps the pseudoautosomal sites under XY or 25. They join X here.
void StudySources::pair_chromosomes() {
    const std::set<std::string> cohort_keys = cohort_.get_keys();
    const std::set<std::string> panel_keys = panel_ ? panel_->get_keys() : std::set<std::string>();
    const auto region_keys = find_matching_chromosomes(region_.chrom, cohort_keys);
    std::map<std::string, StudyChromosome> paired;
    std::vector<std::string> absent_keys;
    for (const std::string& key : cohort_keys) {
        const std::int64_t site_count = count_sites(cohort_, key);
        if (site_count == 0) continue;
        const std::string merged_key = key == "XY" ? "X" : key;
        const auto matches = find_matching_chromosomes(merged_key, panel_keys);
        const std::string paired_key = matches.empty() ? merged_key : matches.front();
        if (!region_.is_whole_genome() && !std::ranges::contains(region_keys, key)) {
            results_.counts("cohort_sites")["outside_region"] += site_count;
        } else if (key == "0") {  // PLINK's code for unplaced sites.
            results_.counts("cohort_sites")["unplaced"] += site_count;
        } else if (is_uniparental(key) || is_uniparental(paired_key)) {
            results_.counts("cohort_sites")["chromosome_not_imputed"] += site_count;
        } else if (panel_ && matches.empty()) {
            results_.counts("cohort_sites")["chromosome_not_in_panel"] += site_count;
            absent_keys.push_back(key);
        } else {
            add_cohort_key(paired[paired_key], cohort_, key);
            if (paired[paired_key].panel_keys.empty()) paired[paired_key].panel_keys = matches;
        }
    }
    if (!absent_keys.empty() && !paired.empty()) {
        results_.warn("The panel lacks these chromosomes, which are excluded: " +
                      format_examples(absent_keys) + ".");
    }
    for (auto& entry : paired) chromosomes_.push_back(std::move(entry.second));
    std::ranges::sort(chromosomes_, is_chromosome_before, &StudyChromosome::name);
}

void StudySources::count_unused_panel() const {
    Counts& counts = results_.counts("panel_sites") = panel_->excluded_counts();
    std::set<std::string> unused = panel_->get_keys();
    for (const StudyChromosome& chromosome : chromosomes_) {
        for (const std::string& key : chromosome.panel_keys) unused.erase(key);
    }
    for (const std::string& key : unused) {
        counts["chromosome_not_in_study"] += count_sites(*panel_, key);
    }
}

void StudySources::for_each_position(const std::string& progress_label,
                                     const StudyChromosome& chromosome, AlignmentRules rules,
                                     const std::function<void(JointPosition&)>& visit) {
    cohort_.start_chromosome(chromosome.cohort_keys);
    if (panel_) panel_->start_chromosome(chromosome.panel_keys);
    JointPosition position;
    const auto lacks_alt = [](const GenotypeRecord& record) { return record.site.alt == "."; };
    for (std::size_t position_count = 1;; ++position_count) {
        position.pos = std::min(cohort_.next_pos(), panel_ ? panel_->next_pos() : no_position);
        if (position.pos == no_position) return;
        cohort_.read_at(position.pos, position.cohort);
        position.had_alt.clear();
        for (auto& record : position.cohort.records) {
            record.site.chrom = chromosome.name;
            position.had_alt.push_back(!lacks_alt(record));
        }
        if (panel_) {
            panel_->read_at(position.pos, position.panel);
            position.panel_no_alt_count =
                static_cast<std::int64_t>(std::erase_if(position.panel.records, lacks_alt));
            for (auto& record : position.panel.records) record.site.chrom = chromosome.name;
            position.alignments =
                harmonize::align_to_panel(position.cohort.records, position.panel.records, rules);
        } else {
            position.alignments.clear();
            for (const auto& record : position.cohort.records) {
                position.alignments.push_back(
                    {lacks_alt(record) ? AlignmentStatus::not_in_panel : AlignmentStatus::same});
            }
        }
        if (position_count % 1024 == 0)
            results_.progress(progress_label + " " + chromosome.name + ":" +
                              std::to_string(position.pos));
        visit(position);
    }
}

}  // namespace imputiq::prepare
