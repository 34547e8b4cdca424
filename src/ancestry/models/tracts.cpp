#include "ancestry/models/tracts.hpp"

#include <algorithm>
#include <utility>

#include "util/parallel.hpp"

namespace imputiq::ancestry {

std::vector<AncestryPair> list_unordered_pairs(std::size_t ancestry_count) {
    std::vector<AncestryPair> pairs;
    const auto ancestry_limit = static_cast<std::uint8_t>(ancestry_count);
    for (std::uint8_t a = 0; a < ancestry_limit; ++a) {
        for (std::uint8_t b = a; b < ancestry_limit; ++b) pairs.push_back({a, b});
    }
    return pairs;
}

LabeledBatch label_unadmixed(SampleBatch batch, const std::vector<std::uint8_t>& sample_ancestry) {
    std::vector<Tracts> haplotypes;
    const auto end = static_cast<std::uint32_t>(batch.calls.size());
    for (std::size_t haplotype = 0; haplotype < 2 * batch.sample_count; ++haplotype) {
        haplotypes.push_back({{end, sample_ancestry[batch.first_sample + haplotype / 2]}});
    }
    return {std::move(batch), std::move(haplotypes)};
}

AncestryMasks::AncestryMasks(const LabeledBatch& samples) {
    for (std::size_t haplotype = 0; haplotype < samples.haplotypes.size(); ++haplotype) {
        const std::size_t source = haplotype - (is_absent(samples.batch, haplotype) ? 1 : 0);
        std::uint32_t start = 0;
        for (const Tract& tract : samples.haplotypes[source]) {
            changes_.push_back({start, static_cast<std::uint8_t>(haplotype), tract.ancestry});
            start = tract.end;
        }
    }
    std::ranges::stable_sort(changes_, {}, &AncestryChange::marker);
}

void AncestryMasks::apply_change(AncestryChange change) {
    auto& masks = masks_[change.haplotype % 2];
    const std::uint64_t bit = std::uint64_t{1} << (change.haplotype / 2);
    masks[current_[change.haplotype]] &= ~bit;
    masks[change.ancestry] |= bit;
    current_[change.haplotype] = change.ancestry;
}

std::vector<LabeledBatch> label_batches(const AncestryModel& model, const Admixture& admixture,
                                        const SampleSource& cohort,
                                        const std::vector<std::size_t>& indices) {
    std::vector<LabeledBatch> samples(indices.size());
    parallel_for_each(indices.size(), [&](std::size_t i) {
        samples[i].batch = cohort.load(indices[i]);
        samples[i].haplotypes = model.infer_ancestry(samples[i].batch, admixture, false).haplotypes;
    });
    return samples;
}

SufficientStatistics compute_tract_statistics(const LabeledBatch& samples,
                                              const std::vector<double>& cm,
                                              std::size_t ancestry_count) {
    SufficientStatistics statistics{std::vector<double>(ancestry_count)};
    for (std::size_t haplotype = 0; haplotype < samples.haplotypes.size(); ++haplotype) {
        if (is_absent(samples.batch, haplotype)) continue;
        std::size_t start = 0;
        for (const Tract& tract : samples.haplotypes[haplotype]) {
            statistics.morgans[tract.ancestry] +=
                (get_boundary_cm(cm, tract.end) - get_boundary_cm(cm, start)) / 100;
            start = tract.end;
        }
        statistics.changes += static_cast<double>(samples.haplotypes[haplotype].size() - 1);
    }
    return statistics;
}

}  // namespace imputiq::ancestry
