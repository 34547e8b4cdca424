#include "ancestry/phasing/record_phaser.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "ancestry/models/allele_counts.hpp"
#include "ancestry/models/copying/windows.hpp"
#include "util/simd.hpp"

namespace imputiq::ancestry {
namespace {

constexpr int neighbor_iterations = 4;
constexpr std::size_t neighbor_radius = 16;
// The weight of a neighbor that matches at seven markers on each side.
constexpr float ancestry_frequency_weight = 4096;
constexpr float other_ancestry_weight = 0.2F;
constexpr float missing_allele = -1;

/// Gives the unphased heterozygotes in `mask` of word `word` their first allele in `first_alleles`.
void set_phase(Genotypes& calls, std::size_t word, Word mask, Word first_alleles) {
    mask &= calls.unphased()[word];
    calls.first()[word] = (calls.first()[word] & ~mask) | (first_alleles & mask);
    calls.second()[word] = (calls.second()[word] & ~mask) | (~first_alleles & mask);
    calls.unphased()[word] &= ~mask;
}

/// Two ALT alleles of one site cannot be on the same haplotype.
void phase_against_allele(Genotypes& calls, const Genotypes& phased) {
    for (std::size_t word = 0; word < calls.word_count(); ++word)
        set_phase(calls, word, phased.first()[word] ^ phased.second()[word], phased.second()[word]);
}

}  // namespace

void swap_haplotypes(Genotypes& calls, ConstBits samples) {
    for (std::size_t word = 0; word < calls.word_count(); ++word) {
        const Word difference = (calls.first()[word] ^ calls.second()[word]) & samples[word];
        calls.first()[word] ^= difference;
        calls.second()[word] ^= difference;
    }
}

RecordPhaser::RecordPhaser(const ChromosomeData& chromosome, const CohortCalls& calls,
                           const CohortPhase& phase)
    : chromosome_(chromosome),
      tracts_(calls.haplotypes),
      phase_(phase),
      swaps_(phase.allele_swaps, tracts_.size() / 2),
      stored_alleles_(tracts_.size()),
      tract_indices_(tracts_.size()),
      ancestries_(tracts_.size()),
      recent_alleles_(tracts_.size()),
      order_(tracts_.size()) {
    std::ranges::iota(order_, 0);
    ranks_ = order_;
}

void RecordPhaser::advance_to(std::size_t marker) {
    marker_ = next_marker_ = marker;
    if (!phase_.is_input_phased()) load_stored_alleles();
    swaps_.advance_to(marker, [](std::size_t) {});
    for (std::size_t haplotype = 0; haplotype < tracts_.size(); ++haplotype) {
        std::size_t& index = tract_indices_[haplotype];
        while (tracts_[haplotype][index].end <= marker) ++index;
        ancestries_[haplotype] = tracts_[haplotype][index].ancestry;
    }
}

void RecordPhaser::load_stored_alleles() {
    constexpr std::size_t block_size = copying::max_window_markers;
    for (; stored_end_ <= marker_ + block_size; stored_end_ += block_size) {
        for (std::uint64_t& alleles : stored_alleles_) alleles >>= block_size;
        if (stored_end_ >= chromosome_.model_input.marker_count()) continue;
        const auto* row =
            reinterpret_cast<const char*>(phase_.haplotypes->get_row(stored_end_).data());
        for (std::uint64_t& alleles : stored_alleles_) {
            alleles |= std::uint64_t{load_unaligned<std::uint32_t>(row)} << block_size;
            row += sizeof(std::uint32_t);
        }
    }
}

void RecordPhaser::phase_position(std::span<GenotypeRecord> records) {
    const auto marker_record = std::ranges::find_if(records, [&](const GenotypeRecord& record) {
        const Site& site = record.site;
        return site.pos == chromosome_.get_marker_pos(marker_) &&
               chromosome_.marker_labels[marker_] == site.id + '\t' + site.ref + '\t' + site.alt;
    });
    for (GenotypeRecord& record : records) normalize_calls(record.calls);
    if (marker_record != records.end()) {
        copy_stored_phase(marker_record->calls);
        phase_by_neighbors(marker_record->calls);
        add_marker(marker_record->calls);
        next_marker_ = marker_ + 1;
    }
    for (auto record = records.begin(); record != records.end(); ++record) {
        for (auto other = records.begin(); other != records.end(); ++other) {
            if ((other < record || other == marker_record) && other->site.ref == record->site.ref)
                phase_against_allele(record->calls, other->calls);
        }
        phase_by_neighbors(record->calls);
    }
}

void RecordPhaser::normalize_calls(Genotypes& calls) const {
    const GenotypeStore& cohort = *chromosome_.cohort;
    for (std::size_t word = 0; word < calls.word_count(); ++word) {
        Word& first = calls.first()[word];
        Word& second = calls.second()[word];
        second |= first & std::exchange(calls.haploid()[word], 0);
        const Word invalid_mask = cohort.haploid_markers().contains(marker_)
                                      ? (first ^ second) & cohort.haploid()[word]
                                      : 0;
        first &= ~invalid_mask;
        second &= ~invalid_mask;
        calls.missing()[word] |= invalid_mask;
        calls.unphased()[word] =
            (calls.unphased()[word] | phase_.unphased_samples[word]) & (first ^ second);
    }
    swap_haplotypes(calls, swaps_.swapped());
}

void RecordPhaser::copy_stored_phase(Genotypes& calls) const {
    if (phase_.is_input_phased()) return;
    for (std::size_t word = 0; word < calls.word_count(); ++word) {
        Word first_alleles = 0;
        for_each_bit(calls.unphased()[word], word, [&](std::size_t sample) {
            first_alleles |=
                (stored_alleles_[2 * sample] >> marker_ % copying::max_window_markers & 1)
                << sample % word_bits;
        });
        set_phase(calls, word, phase_.unphased_samples[word], first_alleles);
    }
}

float RecordPhaser::compute_match_weight(std::size_t haplotype, std::size_t other) const {
    constexpr std::size_t block_size = copying::max_window_markers;
    const auto count_matches = [](std::uint64_t differences) {
        return std::countr_zero(differences | std::uint64_t{1} << block_size);
    };
    const int left_count = count_matches(recent_alleles_[other] ^ recent_alleles_[haplotype]);
    const int right_count = count_matches((stored_alleles_[other] ^ stored_alleles_[haplotype]) >>
                                          (next_marker_ - marker_ / block_size * block_size));
    const auto product = static_cast<float>((left_count + 1) * (right_count + 1));
    return product * product *
           (ancestries_[other] == ancestries_[haplotype] ? 1 : other_ancestry_weight);
}

float RecordPhaser::predict_allele(std::size_t haplotype, std::span<const float> alleles,
                                   float frequency) const {
    float total = ancestry_frequency_weight;
    float alt_total = total * frequency;
    const std::size_t rank = ranks_[haplotype];
    const std::size_t end = std::min(rank + neighbor_radius + 1, order_.size());
    for (std::size_t index = rank - std::min(rank, neighbor_radius); index < end; ++index) {
        const std::size_t other = order_[index];
        if (other / 2 == haplotype / 2 || alleles[other] < 0) continue;
        const float weight = compute_match_weight(haplotype, other);
        total += weight;
        alt_total += weight * alleles[other];
    }
    return std::clamp(alt_total / total, 1e-6F, 1 - 1e-6F);
}

void RecordPhaser::phase_by_neighbors(Genotypes& calls) const {
    if (!has_any_bit(calls.unphased())) return;
    std::vector<float> alleles;  // each haplotype's probability of ALT
    for (std::size_t sample = 0; sample < calls.size(); ++sample) {
        const Call call = calls.call(sample);
        for (const bool is_alt : {call.first, call.second})
            alleles.push_back(call.missing    ? missing_allele
                              : call.unphased ? 0.5F
                                              : static_cast<float>(is_alt));
    }
    for (int iteration = 0; iteration < neighbor_iterations; ++iteration) {
        std::array<AlleleCounts, max_ancestries> counts{};
        for (std::size_t haplotype = 0; haplotype < alleles.size(); ++haplotype) {
            if (alleles[haplotype] < 0) continue;
            counts[ancestries_[haplotype]].ref += 1 - alleles[haplotype];
            counts[ancestries_[haplotype]].alt += alleles[haplotype];
        }
        for_each_bit(calls.unphased(), [&](std::size_t sample) {
            const auto predict = [&](std::size_t haplotype) {
                return predict_allele(haplotype, alleles,
                                      estimate_frequency(counts[ancestries_[haplotype]]));
            };
            const float first = predict(2 * sample);
            const float second = predict(2 * sample + 1);
            alleles[2 * sample] =
                first * (1 - second) / (first * (1 - second) + second * (1 - first));
            alleles[2 * sample + 1] = 1 - alleles[2 * sample];
        });
    }
    for (std::size_t word = 0; word < calls.word_count(); ++word) {
        Word first_alleles = 0;
        for_each_bit(calls.unphased()[word], word, [&](std::size_t sample) {
            first_alleles |= Word{alleles[2 * sample] > 0.5F} << sample % word_bits;
        });
        set_phase(calls, word, ~Word{0}, first_alleles);
    }
}

void RecordPhaser::add_marker(const Genotypes& calls) {
    const std::array planes{calls.first(), calls.second()};
    for (std::size_t haplotype = 0; haplotype < order_.size(); ++haplotype)
        recent_alleles_[haplotype] =
            recent_alleles_[haplotype] << 1 | Word{test_bit(planes[haplotype % 2], haplotype / 2)};
    std::ranges::stable_partition(
        order_, [&](std::uint32_t haplotype) { return recent_alleles_[haplotype] % 2 == 0; });
    for (std::uint32_t rank = 0; rank < order_.size(); ++rank) ranks_[order_[rank]] = rank;
}

}  // namespace imputiq::ancestry
