#include "ancestry/inference/genome_fit.hpp"

#include <algorithm>
#include <numeric>

#include "ancestry/models/allele_counts.hpp"
#include "util/parallel.hpp"
#include "util/text.hpp"

namespace imputiq::ancestry {
namespace {

constexpr std::size_t max_first_pass_batches = 16;
constexpr double min_alignment_log_odds = 3;

std::vector<double> compute_relative_diversity(const std::vector<AlleleCounts>& counts,
                                               std::size_t ancestry_count) {
    std::vector<double> diversity(ancestry_count, 1e-9);
    for (std::size_t index = 0; index < counts.size(); ++index) {
        const double allele_count = counts[index].ref + counts[index].alt;
        if (allele_count >= 2)
            diversity[index % ancestry_count] +=
                counts[index].ref / allele_count * counts[index].alt / (allele_count - 1);
    }
    const double mean = std::accumulate(diversity.begin(), diversity.end(), 0.0) /
                        static_cast<double>(ancestry_count);
    for (double& value : diversity) value /= mean;
    return diversity;
}

std::vector<double> compute_sample_fractions(const LabeledBatch& labeled_batch,
                                             const ModelInput& model_input) {
    std::vector<double> fractions(labeled_batch.batch.sample_count * model_input.ancestry_count);
    for (std::size_t haplotype = 0; haplotype < labeled_batch.haplotypes.size(); ++haplotype) {
        std::size_t start = 0;
        for (const Tract& tract :
             labeled_batch
                 .haplotypes[haplotype - (is_absent(labeled_batch.batch, haplotype) ? 1 : 0)]) {
            fractions[haplotype / 2 * model_input.ancestry_count + tract.ancestry] +=
                (get_boundary_cm(model_input.cm, tract.end) -
                 get_boundary_cm(model_input.cm, start)) /
                (2 * std::max(model_input.cm.back() - model_input.cm.front(), 1e-9));
            start = tract.end;
        }
    }
    return fractions;
}

void align_chromosome_labels(std::vector<ChromosomeFitStatistics>& first_passes, GenomeFit& fit) {
    for (ChromosomeFitStatistics& first_pass : first_passes)
        fit.profiles.push_back(std::move(first_pass.profile));
    const auto matches = align_labels(fit.profiles);
    std::vector<std::string> ambiguous_chromosomes;
    for (std::size_t index = 0; index < first_passes.size(); ++index) {
        relabel(first_passes[index].statistics.morgans, matches[index].permutation);
        if (matches[index].log_odds < min_alignment_log_odds)
            ambiguous_chromosomes.push_back(fit.chromosomes[index]);
    }
    fit.are_labels_resolved = ambiguous_chromosomes.empty();
    if (fit.are_labels_resolved) return;
    fit.warnings.push_back("The ancestry labels may be permuted on chromosome " +
                           format_examples(ambiguous_chromosomes) +
                           " relative to the others. A panel for one ancestry would resolve them.");
}

}  // namespace

ChromosomeFitStatistics compute_first_pass(const ModelInput& model_input,
                                           const AncestryModel& model, const Admixture& admixture) {
    const auto batch_indices = select_training_batches(*model_input.cohort, max_first_pass_batches);
    std::vector<LabeledBatch> labeled_batches(batch_indices.size());
    std::vector<SufficientStatistics> statistics(batch_indices.size());
    parallel_for_each(batch_indices.size(), [&](std::size_t index) {
        labeled_batches[index].batch = model_input.cohort->load(batch_indices[index]);
        BatchAncestry batch_ancestry =
            model.infer_ancestry(labeled_batches[index].batch, admixture, false);
        labeled_batches[index].haplotypes = std::move(batch_ancestry.haplotypes);
        statistics[index] = batch_ancestry.statistics;
    });
    ChromosomeFitStatistics result{
        {},
        {std::max(model_input.cm.back() - model_input.cm.front(), 1e-9),
         compute_relative_diversity(
             count_alleles_by_ancestry(labeled_batches, model_input.ancestry_count, {}),
             model_input.ancestry_count)}};
    for (std::size_t index = 0; index < batch_indices.size(); ++index) {
        result.statistics.add(statistics[index]);
        result.profile.sample_fractions.append_range(
            compute_sample_fractions(labeled_batches[index], model_input));
    }
    // Each model has its own estimator of generations, which need not count called ancestry
    // changes, so the count is derived from its estimate.
    result.statistics.changes = compute_implied_changes(admixture, result.statistics);
    return result;
}

void pool_first_passes(std::vector<ChromosomeFitStatistics> first_passes,
                       bool has_unnamed_ancestries, GenomeFit& fit) {
    if (has_unnamed_ancestries) align_chromosome_labels(first_passes, fit);
    SufficientStatistics total;
    for (const ChromosomeFitStatistics& first_pass : first_passes) total.add(first_pass.statistics);
    update_admixture(fit.admixture, total);
}

}  // namespace imputiq::ancestry
