#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "ancestry/models/model.hpp"

namespace imputiq::ancestry::copying::testing {

using AlleleSequence = std::vector<std::uint8_t>;

/// In-memory samples whose genotypes a test can modify.
class InMemorySamples final : public SampleSource {
public:
    /// Sample i has haplotypes 2i and 2i + 1.
    explicit InMemorySamples(const std::vector<AlleleSequence>& haplotypes)
        : size_(haplotypes.size() / 2) {
        const std::size_t marker_count = haplotypes.front().size();
        for (std::size_t first = 0; first < size_; first += batch_size)
            stored_batches.push_back({first, std::min(batch_size, size_ - first), 0,
                                      std::vector<BatchCalls>(marker_count)});
        for (std::size_t sample = 0; sample < size_; ++sample) {
            for (std::size_t marker = 0; marker < marker_count; ++marker) {
                get_calls(sample, marker).first |= haplotypes[2 * sample][marker] * get_bit(sample);
                get_calls(sample, marker).second |=
                    haplotypes[2 * sample + 1][marker] * get_bit(sample);
            }
        }
    }

    void mask_genotype(std::size_t sample, std::size_t marker) {
        BatchCalls& marker_calls = get_calls(sample, marker);
        const std::uint64_t other_samples = ~get_bit(sample);
        marker_calls = {marker_calls.first & other_samples, marker_calls.second & other_samples,
                        marker_calls.missing | ~other_samples,
                        marker_calls.unphased & other_samples};
    }

    void erase_phase() {
        unphased_ = 1;
        for (SampleBatch& batch : stored_batches)
            for (BatchCalls& marker_calls : batch.calls)
                marker_calls = {marker_calls.first & marker_calls.second,
                                marker_calls.first | marker_calls.second, marker_calls.missing,
                                marker_calls.first ^ marker_calls.second};
    }

    void make_haploid(std::size_t sample) {
        stored_batches[sample / batch_size].haploid |= get_bit(sample);
        for (BatchCalls& marker_calls : stored_batches[sample / batch_size].calls)
            marker_calls.second &= ~get_bit(sample);
    }

    [[nodiscard]] std::size_t size() const override { return size_; }
    [[nodiscard]] SampleBatch load(std::size_t index) const override {
        return stored_batches[index];
    }
    [[nodiscard]] double unphased_fraction() const override { return unphased_; }
    [[nodiscard]] double missing_fraction() const override { return 0; }

    std::vector<SampleBatch> stored_batches;

private:
    static std::uint64_t get_bit(std::size_t sample) { return 1ULL << sample % batch_size; }
    BatchCalls& get_calls(std::size_t sample, std::size_t marker) {
        return stored_batches[sample / batch_size].calls[marker];
    }

    std::size_t size_;
    double unphased_ = 0;
};

/// A model input with two ancestries and evenly spaced markers, and the samples it refers to.
struct CopyingFixture {
    CopyingFixture(const std::vector<AlleleSequence>& panel,
                   std::vector<std::uint8_t> sample_ancestry,
                   const std::vector<AlleleSequence>& admixed, double spacing_cm)
        : reference(panel), cohort(admixed) {
        const std::size_t marker_count = panel.front().size();
        constexpr std::size_t ancestry_count = 2;
        input = {.ancestry_count = ancestry_count,
                 .sampled = {true, std::ranges::contains(sample_ancestry, 1)},
                 .panel_counts = std::vector<AlleleCounts>(marker_count * ancestry_count),
                 .cohort = &cohort,
                 .reference = &reference,
                 .reference_ancestry = std::move(sample_ancestry)};
        for (std::size_t marker = 0; marker < marker_count; ++marker) {
            input.cm.push_back(spacing_cm * static_cast<double>(marker));
            for (std::size_t h = 0; h < panel.size(); ++h) {
                auto& counts =
                    input.panel_counts[marker * ancestry_count + input.reference_ancestry[h / 2]];
                (panel[h][marker] == 1 ? counts.alt : counts.ref) += 1;
            }
        }
    }
    CopyingFixture(const CopyingFixture&) = delete;

    InMemorySamples reference;
    InMemorySamples cohort;
    ModelInput input;
};

}  // namespace imputiq::ancestry::copying::testing
