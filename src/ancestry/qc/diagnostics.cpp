#include "ancestry/qc/diagnostics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ancestry/models/panel_drift.hpp"
#include "ancestry/qc/separation.hpp"
#include "genome/site.hpp"
#include "util/counts.hpp"
#include "util/format.hpp"
#include "util/text.hpp"

namespace imputiq::ancestry {
namespace {

// The estimate of a missing source of 10% can be as low as 4%. That of matched panels is 0.
constexpr double max_unassigned_fraction = 0.03;
constexpr double min_held_out_accuracy = 0.87;
constexpr double min_informative_cm = 10;  // Held-out accuracy is biased low below this.
constexpr double absent_fraction = 0.005;
constexpr double collapsed_fraction = 0.99;
constexpr double max_fraction_difference = 0.15;

std::string format_percent(double fraction) {
    return std::to_string(std::lround(100 * fraction)) + "%";
}

/// The length-weighted mean of each entry, over the chromosomes that have it.
std::vector<double> compute_genome_mean(const RunDiagnostics& diagnostics,
                                        std::vector<double> ChromosomeFindings::* member) {
    std::vector<double> means;
    for (std::size_t index = 0; index < (diagnostics.chromosomes.front().*member).size(); ++index) {
        double sum = 0;
        double length = 0;
        for (const ChromosomeFindings& chromosome : diagnostics.chromosomes) {
            const double value = (chromosome.*member).empty() ? NAN : (chromosome.*member)[index];
            if (std::isnan(value)) continue;
            sum += value * chromosome.length_cm;
            length += chromosome.length_cm;
        }
        means.push_back(length > 0 ? sum / length : NAN);
    }
    return means;
}

void add_lengths(const RunDiagnostics& diagnostics, QualityAssessment& assessment) {
    const std::size_t ancestry_count = diagnostics.ancestry_names.size();
    std::vector<double> lengths(diagnostics.samples.size() * ancestry_count);
    ChromosomeFindings totals;
    for (const ChromosomeFindings& chromosome : diagnostics.chromosomes) {
        add_elementwise(lengths, chromosome.ancestry_cm);
        totals.unassigned_cm += chromosome.unassigned_cm;
        totals.with_probability_cm += chromosome.with_probability_cm;
        totals.probability_weighted_cm += chromosome.probability_weighted_cm;
    }
    const double total = std::accumulate(lengths.begin(), lengths.end(), 0.0);
    assessment.unassigned_fraction =
        !std::ranges::contains(diagnostics.sampled, false) ? totals.unassigned_cm / total : NAN;
    assessment.mean_probability = totals.with_probability_cm > 0
                                      ? totals.probability_weighted_cm / totals.with_probability_cm
                                      : NAN;
    assessment.called_fractions.resize(ancestry_count);
    for (std::size_t row = 0; row < lengths.size(); row += ancestry_count) {
        const double sample_length =
            std::accumulate(&lengths[row], &lengths[row] + ancestry_count, 0.0);
        for (std::size_t k = 0; k < ancestry_count; ++k) {
            assessment.sample_fractions.push_back(lengths[row + k] / sample_length);
            assessment.called_fractions[k] += lengths[row + k] / total;
        }
    }
}

void add_separation_warnings(const RunDiagnostics& diagnostics, QualityAssessment& assessment) {
    const auto is_missing = [&](std::size_t k) {
        return !diagnostics.sampled[k] && assessment.called_fractions[k] < absent_fraction;
    };
    for (std::size_t k = 0; k < diagnostics.ancestry_names.size(); ++k) {
        if (!is_missing(k)) continue;
        assessment.warnings.push_back("The cohort shows no sign of the ancestry " +
                                      quote(diagnostics.ancestry_names[k]) +
                                      ". Run again without it.");
    }
    for (std::size_t first_ancestry = 0, pair = 0;
         first_ancestry < diagnostics.ancestry_names.size(); ++first_ancestry) {
        for (std::size_t second_ancestry = 0; second_ancestry < first_ancestry;
             ++second_ancestry, ++pair) {
            const bool both_sampled =
                diagnostics.sampled[first_ancestry] && diagnostics.sampled[second_ancestry];
            if (is_missing(first_ancestry) || is_missing(second_ancestry) ||
                is_distinguishable(
                    assessment.fst[pair], assessment.split_strength[pair],
                    diagnostics.sampled[first_ancestry] || diagnostics.sampled[second_ancestry]))
                continue;
            const std::string cause =
                both_sampled ? "their panels are too similar (Fst " +
                                   format_number(std::round(1000 * assessment.fst[pair]) / 1000) +
                                   "). Give them one label."
                             : "the cohort shows no such split. It may have fewer ancestries, or "
                               "too few samples of one.";
            assessment.warnings.push_back(
                "The ancestries " + quote(diagnostics.ancestry_names[second_ancestry]) + " and " +
                quote(diagnostics.ancestry_names[first_ancestry]) +
                " are indistinguishable, so calls between them are close to random: " + cause);
        }
    }
}

void add_panel_warnings(const RunDiagnostics& diagnostics, QualityAssessment& assessment) {
    const auto is_short = [](const ChromosomeFindings& chromosome_diagnostics) {
        return chromosome_diagnostics.length_cm < min_informative_cm;
    };
    if (std::ranges::all_of(diagnostics.chromosomes, is_short)) return;
    for (std::size_t k = 0; k < diagnostics.ancestry_names.size(); ++k) {
        if (!(assessment.held_out_accuracy[k] < min_held_out_accuracy)) continue;
        assessment.warnings.push_back(
            "The panel " + quote(diagnostics.ancestry_names[k]) +
            " has a held-out accuracy of only " + format_percent(assessment.held_out_accuracy[k]) +
            ": it is admixed, mislabelled or too small, or the markers are too few. "
            "If it is admixed, exclude it and learn that ancestry with --unsampled NAME.");
    }
}

/// Parts of the first release have no `panel_fit`, and retain the fraction of their marked
/// segments.
void assess_panel_fit(const RunDiagnostics& diagnostics, bool is_imputed,
                      QualityAssessment& assessment) {
    PanelFit genome_fit;
    for (const ChromosomeFindings& chromosome : diagnostics.chromosomes)
        genome_fit.add(chromosome.panel_fit);
    const auto fst = compute_mean_fst(assessment.fst, diagnostics.ancestry_names.size());
    assessment.sample_fits = assess_sample_fits(genome_fit, fst, diagnostics.samples.size());
    const UnassignedFractions fractions = estimate_unassigned_fractions(genome_fit, fst);
    if (!genome_fit.moments.empty()) assessment.unassigned_fraction = fractions.missing_source;
    assessment.relearned_ancestries = fractions.relearned_ancestries;
    const double miscalled_fraction = assessment.unassigned_fraction - fractions.relearned;
    if (miscalled_fraction > max_unassigned_fraction) {
        assessment.warnings.push_back(
            "Tracts over " + format_percent(miscalled_fraction) +
            " of the genomes fit no panel; those that can be located are marked no_panel in the "
            "BED file. Add the missing ancestry's panel, or learn it with --unsampled NAME.");
        assessment.warnings.back() +=
            is_imputed ? " But first try the genotypes from before imputation: Minimac4 replaces "
                         "typed genotypes too, with those of its own panel."
                       : " If the genotypes are imputed, give only the typed sites.";
    }
    if (fractions.homozygous > max_unassigned_fraction) {
        assessment.warnings.push_back(
            "Samples with no heterozygous call fit their ancestries poorly over " +
            format_percent(fractions.homozygous) +
            " of the genomes. Pseudo-haploid calls do that, and are miscalled where a sample has "
            "two ancestries: give diploid genotypes. If they are inbred lines, check the panels.");
    }
}

void add_proxy_warnings(const RunDiagnostics& diagnostics, QualityAssessment& assessment) {
    for (const std::size_t k : assessment.relearned_ancestries) {
        assessment.warnings.push_back(format_text(
            "The ancestry called {} ({} of the genomes) is from a source with no panel, at an Fst "
            "of "
            "{:.2f} from that one. It was learned from the cohort, so its tracts are valid, but "
            "the name is only that of the nearest panel.",
            quote(diagnostics.ancestry_names[k]), format_percent(assessment.called_fractions[k]),
            assessment.drift[k]));
    }
}

void add_outlier_warning(const RunDiagnostics& diagnostics, QualityAssessment& assessment) {
    std::vector<std::string> names;
    for (const std::size_t sample : assessment.sample_fits.outliers)
        names.push_back(diagnostics.samples[sample]);
    if (names.empty()) return;
    assessment.warnings.push_back(
        "Some samples fit the panels much worse than the rest of the cohort: " +
        format_examples(names) +
        ". They have another ancestry or many genotype errors; .samples.tsv lists them.");
}

}  // namespace

bool ChromosomeFindings::is_sex_linked() const {
    const std::string key = get_chromosome_key(name);
    return haploid_sample_count > 0 || key == "X" || key == "Z";
}

RunDiagnostics make_run_diagnostics(const AncestryStudy& study) {
    RunDiagnostics diagnostics{
        study.samples,           study.ancestry_names,
        study.sampled,           std::vector<std::int64_t>(study.ancestry_names.size()),
        !study.map.is_uniform(), study.is_simulated};
    for (const std::uint8_t ancestry : study.reference_ancestry)
        ++diagnostics.panel_sizes[ancestry];
    return diagnostics;
}

ChromosomeFindings compute_chromosome_diagnostics(const ChromosomeData& chromosome,
                                                  const CohortCalls& calls, ModelSelection model) {
    const ModelInput& model_input = chromosome.model_input;
    ChromosomeFindings chromosome_diagnostics{
        .name = chromosome.name,
        .start = chromosome.positions.front(),
        .end = chromosome.positions.back(),
        .length_cm = chromosome.get_length_cm(0, model_input.marker_count()),
        .site_count = std::ssize(chromosome.positions),
        .marker_count = std::ssize(model_input.cm),
        .beyond_map_bp = chromosome.overhang_bp,
        .haploid_sample_count = count_bits(chromosome.cohort->haploid()),
        .model = std::move(model),
        .is_phased = model_input.cohort->is_phased(),
        .are_panels_phased =
            model_input.reference != nullptr && model_input.reference->unphased_fraction() == 0,
        .missing_fraction = model_input.cohort->missing_fraction(),
        .held_out_accuracy = calls.held_out_accuracy,
        .fst = calls.fst,
        .split_strength = calls.split_strength,
        .ancestry_cm = std::vector<double>(model_input.cohort->size() * model_input.ancestry_count),
        .drift = measure_tract_drift(model_input, calls.haplotypes),
        .scan = compute_scan_statistics(chromosome, calls.haplotypes)};
    chromosome_diagnostics.panel_fit = calls.panel_fit;
    chromosome_diagnostics.panel_duplicates = chromosome.panel_duplicates;
    for (std::size_t haplotype = 0; haplotype < calls.haplotypes.size(); ++haplotype) {
        for (const TractSegment& segment : split_tracts(calls, haplotype)) {
            if (chromosome.is_haplotype_absent(haplotype, segment.markers.begin)) continue;
            const double length =
                chromosome.get_length_cm(segment.markers.begin, segment.markers.end);
            chromosome_diagnostics
                .ancestry_cm[haplotype / 2 * model_input.ancestry_count + segment.ancestry] +=
                length;
            if (!segment.is_assigned) chromosome_diagnostics.unassigned_cm += length;
            if (std::isnan(segment.probability)) continue;
            chromosome_diagnostics.with_probability_cm += length;
            chromosome_diagnostics.probability_weighted_cm += length * segment.probability;
        }
    }
    return chromosome_diagnostics;
}

QualityAssessment assess_quality(const RunDiagnostics& diagnostics, const GenomeFit& fit) {
    QualityAssessment assessment{
        compute_genome_mean(diagnostics, &ChromosomeFindings::held_out_accuracy),
        compute_genome_mean(diagnostics, &ChromosomeFindings::fst),
        compute_genome_mean(diagnostics, &ChromosomeFindings::split_strength),
        compute_genome_mean(diagnostics, &ChromosomeFindings::drift)};
    add_lengths(diagnostics, assessment);
    add_separation_warnings(diagnostics, assessment);
    if (assessment.warnings.empty()) add_panel_warnings(diagnostics, assessment);
    assess_panel_fit(diagnostics, fit.site_counts.contains("imputed"), assessment);
    assessment.is_reliable = assessment.warnings.empty() && fit.are_labels_resolved;
    add_proxy_warnings(diagnostics, assessment);
    add_outlier_warning(diagnostics, assessment);
    for (std::size_t k = 0; k < diagnostics.ancestry_names.size(); ++k) {
        const double called_fraction = assessment.called_fractions[k];
        if (called_fraction > collapsed_fraction) {
            assessment.warnings.push_back(
                "The calls collapsed to one ancestry, " + quote(diagnostics.ancestry_names[k]) +
                ": these samples may not be admixed, or not from these sources.");
        } else if (fit.admixture.is_fractions_fixed &&
                   called_fraction - fit.admixture.fractions[k] > max_fraction_difference) {
            assessment.warnings.push_back(
                "--alpha gives " + quote(diagnostics.ancestry_names[k]) + " " +
                format_percent(fit.admixture.fractions[k]) + ", but it was called over " +
                format_percent(called_fraction) + ". Check the order, or write NAME=FRACTION.");
        }
    }
    return assessment;
}

}  // namespace imputiq::ancestry
