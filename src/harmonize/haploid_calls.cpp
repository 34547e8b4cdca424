#include "harmonize/haploid_calls.hpp"

#include <algorithm>

namespace imputiq::harmonize {
namespace {

// Variant callers also write haploid calls within deletions. Those are few, or sparse, or far fewer
// than a male's.
constexpr std::int64_t min_run_length = 10;
constexpr std::int64_t max_run_sparsity = 4;

}  // namespace

void HaploidCalls::add(const Genotypes& calls, std::int64_t pos) {
    ++site_count_;
    for_each_bit(calls.missing(), [&](std::size_t index) { ++samples_[index].missing; });
    for_each_bit(calls.haploid(), [&](std::size_t index) {
        SamplePloidyCounts& sample = samples_[index];
        ++sample.haploid;
        sample.last = pos;
        sample.diploid_at_last = count_diploid_calls(sample);
        if (sample.haploid > 1) return;
        sample.first = pos;
        sample.diploid_at_first = sample.diploid_at_last;
    });
}

std::vector<Word> HaploidCalls::find_samples() const {
    std::int64_t max_haploid_count = 0;
    for (const SamplePloidyCounts& sample : samples_)
        max_haploid_count = std::max(max_haploid_count, sample.haploid);
    std::vector<Word> haploid(count_words(samples_.size()));
    for (std::size_t index = 0; index < samples_.size(); ++index) {
        const SamplePloidyCounts& sample = samples_[index];
        const std::int64_t run_call_count =
            sample.haploid + sample.diploid_at_last - sample.diploid_at_first;
        const bool has_run =
            max_run_sparsity * sample.haploid > std::max(run_call_count, max_haploid_count);
        const bool has_enough_calls =
            sample.haploid >= min_run_length || 2 * sample.haploid > site_count_;
        set_bit(haploid, index,
                has_enough_calls &&
                    (sample.haploid > count_diploid_calls(sample) || (has_pars_ && has_run)));
    }
    return haploid;
}

std::optional<HaploidSpan> HaploidCalls::find_span() const {
    std::vector<SamplePloidyCounts> haploid;
    for_each_bit(find_samples(), [&](std::size_t index) { haploid.push_back(samples_[index]); });
    if (haploid.empty()) return std::nullopt;
    // Of two median values, use the outer one: the inner sample may have a missing call there.
    const auto median = haploid.begin() + (std::ssize(haploid) - 1) / 2;
    std::ranges::nth_element(haploid, median, std::less{}, &SamplePloidyCounts::first);
    const SamplePloidyCounts median_start = *median;
    std::ranges::nth_element(haploid, median, std::greater{}, &SamplePloidyCounts::last);
    return HaploidSpan{{median_start.first, median->last},
                       median_start.diploid_at_first > 0,
                       count_diploid_calls(*median) > median->diploid_at_last};
}

}  // namespace imputiq::harmonize
