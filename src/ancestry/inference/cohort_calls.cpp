#include "ancestry/inference/cohort_calls.hpp"

#include <algorithm>
#include <mutex>

#include "ancestry/inference/pseudoautosomal.hpp"
#include "ancestry/models/allele_counts.hpp"
#include "ancestry/qc/held_out_accuracy.hpp"
#include "ancestry/qc/separation.hpp"
#include "util/parallel.hpp"

namespace imputiq::ancestry {
namespace {

/// Infers the ancestry of a batch, with tracts on both haplotypes of every sample.
BatchAncestry infer_batch_ancestry(const GenotypeStore& cohort, const SampleBatch& batch,
                                   const AncestryModel& model, const Admixture& admixture,
                                   bool with_posteriors) {
    BatchAncestry batch_ancestry = model.infer_ancestry(batch, admixture, with_posteriors);
    for_each_bit(batch.haploid, 0, [&](std::size_t sample) {
        batch_ancestry.haplotypes[2 * sample + 1] = batch_ancestry.haplotypes[2 * sample];
    });
    if (!cohort.has_pseudoautosomal_markers()) return batch_ancestry;
    const BatchAncestry pseudoautosomal_ancestry =
        batch.haploid == 0
            ? BatchAncestry{}
            : model.infer_ancestry(cohort.load_pseudoautosomal(batch.first_sample / batch_size),
                                   admixture, true);
    splice_pseudoautosomal(batch_ancestry, pseudoautosomal_ancestry, batch.haploid,
                           cohort.haploid_markers(), admixture.fractions.size());
    return batch_ancestry;
}

void store_batch_calls(const LabeledBatch& labeled_batch,
                       const std::vector<Recombination>& recombinations, CohortCalls& calls) {
    const std::size_t first_sample = labeled_batch.batch.first_sample;
    // Copied, not moved: the originals are allocated between the model's large buffers, so
    // retaining them would fragment the heap and make it grow with each batch.
    std::ranges::copy(labeled_batch.haplotypes, &calls.haplotypes[2 * first_sample]);
    for (const Recombination& event : recombinations)
        calls.recombinations[first_sample + event.haplotype / 2].push_back(event);
}

void compare_ancestries(const ModelInput& model_input, CohortCalls& calls) {
    calls.is_confident = false;
    calls.split_strength = compute_split_strengths(model_input, calls.haplotypes);
    const auto combined_counts = add_counts(calls.counts, model_input.panel_counts);
    for (std::size_t first_ancestry = 0; first_ancestry < model_input.ancestry_count;
         ++first_ancestry) {
        for (std::size_t second_ancestry = 0; second_ancestry < first_ancestry; ++second_ancestry) {
            const bool both_sampled =
                model_input.sampled[first_ancestry] && model_input.sampled[second_ancestry];
            calls.fst.push_back(
                compute_fst(both_sampled ? model_input.panel_counts : combined_counts,
                            model_input.ancestry_count, first_ancestry, second_ancestry));
            calls.is_confident |= is_distinguishable(
                calls.fst.back(), calls.split_strength[calls.fst.size() - 1],
                model_input.sampled[first_ancestry] || model_input.sampled[second_ancestry]);
        }
    }
}

}  // namespace

CohortCalls call_cohort(const ChromosomeData& chromosome, const AncestryModel& model,
                        const Admixture& admixture, const LabelPermutation& permutation,
                        const std::string& posterior_path) {
    const ModelInput& model_input = chromosome.model_input;
    const GenotypeStore& cohort = *chromosome.cohort;
    CohortCalls calls;
    calls.haplotypes.resize(2 * cohort.size());
    calls.recombinations.resize(cohort.size());
    calls.unassigned_segments.resize(cohort.size());
    if (!posterior_path.empty())
        calls.posteriors = std::make_unique<MarkerRowStore>(posterior_path, cohort.batch_count());
    AlleleCounter counter(model_input.marker_count(), model_input.ancestry_count);
    std::vector<SufficientStatistics> statistics(cohort.batch_count());
    std::mutex output_mutex;
    parallel_for_each(cohort.batch_count() + 1, [&](std::size_t index) {
        if (index == cohort.batch_count()) {
            calls.held_out_accuracy = compute_held_out_accuracy(model_input);
            return;
        }
        LabeledBatch labeled_batch{cohort.load(index)};
        mask_pseudoautosomal(labeled_batch.batch, cohort.haploid_markers());
        BatchAncestry batch_ancestry = infer_batch_ancestry(cohort, labeled_batch.batch, model,
                                                            admixture, calls.posteriors != nullptr);
        if (!permutation.empty()) relabel(batch_ancestry, permutation);
        labeled_batch.haplotypes = std::move(batch_ancestry.haplotypes);
        statistics[index] = batch_ancestry.statistics;
        const std::scoped_lock lock(output_mutex);
        counter.add(labeled_batch);
        if (calls.posteriors)
            calls.posteriors->add(index, batch_ancestry.posteriors.ends,
                                  std::as_bytes(std::span(batch_ancestry.posteriors.percent)));
        store_batch_calls(labeled_batch, batch_ancestry.recombinations, calls);
    });
    for (const SufficientStatistics& batch_statistics : statistics)
        calls.statistics.add(batch_statistics);
    calls.counts = counter.counts(model_input.panel_counts);
    calls.counts_without_panels = counter.counts({});
    compare_ancestries(model_input, calls);
    calls.panel_fit = compute_panel_fit(chromosome, model, calls.haplotypes, calls.fst,
                                        calls.unassigned_segments);
    return calls;
}

std::vector<TractSegment> split_tracts(const CohortCalls& calls, std::size_t haplotype) {
    std::vector<TractSegment> segments;
    const auto& unassigned_segments = calls.unassigned_segments[haplotype / 2];
    auto unassigned = unassigned_segments.begin();
    std::uint32_t begin = 0;
    for (const Tract& tract : calls.haplotypes[haplotype]) {
        while (begin < tract.end) {
            if (unassigned != unassigned_segments.end() && unassigned->end <= begin) ++unassigned;
            const bool is_assigned =
                unassigned == unassigned_segments.end() || begin < unassigned->begin;
            const std::uint32_t end =
                unassigned == unassigned_segments.end()
                    ? tract.end
                    : std::min(tract.end, is_assigned ? unassigned->begin : unassigned->end);
            segments.push_back(
                {{begin, end},
                 tract.ancestry,
                 is_assigned && calls.is_confident ? tract.probability : no_probability,
                 is_assigned});
            begin = end;
        }
    }
    return segments;
}

}  // namespace imputiq::ancestry
