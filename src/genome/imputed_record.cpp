#include "genome/imputed_record.hpp"

namespace imputiq {

Posterior Posterior::with_swapped_alleles() const {
    if (dosage_only) return from_dosage(2 - static_cast<double>(one_alt) / probability_one);
    const double no_alt = probability_one - one_alt - two_alts;
    if (ploidy == 1) return from_probabilities(one_alt, no_alt, 0, 1);
    return ploidy == 0 ? *this : from_probabilities(two_alts, one_alt, no_alt);
}

void ImputedRecord::swap_alleles(std::size_t sample_count) {
    std::vector<Posterior> dense_entries(sample_count);
    for (const auto& [sample, posterior] : sparse_entries) dense_entries[sample] = posterior;
    sparse_entries.clear();
    for (std::uint32_t sample = 0; sample < sample_count; ++sample) {
        const Posterior posterior = dense_entries[sample].with_swapped_alleles();
        if (!posterior.is_reference()) sparse_entries.push_back({sample, posterior});
    }
    std::swap(site.ref, site.alt);
}

}  // namespace imputiq
