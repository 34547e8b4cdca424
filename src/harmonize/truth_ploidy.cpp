#include "harmonize/truth_ploidy.hpp"

#include <utility>

namespace imputiq::harmonize {

void TruthPloidy::start_chromosome(const std::string& key, std::size_t sample_count) {
    finish_chromosome();
    key_ = key;
    current_haploidy_ = haploidies_.contains(key) ? &haploidies_.at(key) : nullptr;
    if (!is_first_pass_) return;
    detector_.emplace(rules_, key, sample_count, 0);
    if (!detector_->may_be_sex_chromosome()) detector_.reset();
}

void TruthPloidy::process_position(std::span<GenotypeRecord> records, std::int64_t pos,
                                   Counts& call_counts) {
    for (GenotypeRecord& record : records) {
        Genotypes& calls = record.calls;
        if (detector_) {
            detector_->add_cohort(calls, pos);
            // Such a file states its ploidy, and following each haploid call would be slow.
            if (3 * static_cast<std::size_t>(count_bits(calls.haploid())) > calls.size())
                detector_.reset();
        } else if (current_haploidy_ != nullptr) {
            current_haploidy_->apply(record, call_counts);
            for (std::size_t word = 0; word < calls.word_count(); ++word)
                calls.haploid()[word] &= ~calls.missing()[word];
        }
    }
}

void TruthPloidy::finish_chromosome() {
    if (!detector_) return;
    ChromosomePloidy ploidy = detector_->resolve();
    if (ploidy.has_diploid_coding) haploidies_[key_] = std::move(ploidy.cohort);
    detector_.reset();
}

Counts TruthPloidy::finish_pass() {
    finish_chromosome();
    Counts sample_counts;
    if (!std::exchange(is_first_pass_, false)) return sample_counts;
    for (const auto& [key, haploidy] : haploidies_)
        sample_counts[key] = count_bits(haploidy.samples);
    return sample_counts;
}

}  // namespace imputiq::harmonize
