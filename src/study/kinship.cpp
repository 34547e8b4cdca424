#include "study/kinship.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "genome/alleles.hpp"
#include "util/parallel.hpp"
#include "util/random.hpp"
#include "util/simd.hpp"

namespace imputiq::study {
namespace {

struct PairGenotypeCounts {
    std::int64_t called = 0;
    std::int64_t left_heterozygous = 0;
    std::int64_t right_heterozygous = 0;
    std::int64_t squared_difference = 0;

    void add(const Fingerprints::GenotypeWords& left, const Fingerprints::GenotypeWords& right) {
        const Word both_called = ~(left.missing | right.missing);
        const Word left_het = left.heterozygous & both_called;
        const Word right_het = right.heterozygous & both_called;
        const Word opposite =
            (left.homozygous_alt ^ right.homozygous_alt) & both_called & ~(left_het | right_het);
        called += std::popcount(both_called);
        left_heterozygous += std::popcount(left_het);
        right_heterozygous += std::popcount(right_het);
        squared_difference += std::popcount(left_het ^ right_het) + 4 * std::popcount(opposite);
    }

    [[nodiscard]] double get_min_heterozygous() const {
        return static_cast<double>(std::min(left_heterozygous, right_heterozygous));
    }

    /// Whether the difference so far is four standard deviations above that of a pair exactly at
    /// `thresholds`. No marker's heterozygosity is over 1/2, and the variance of a sum of squared
    /// differences is under three times its mean.
    [[nodiscard]] bool exceeds_thresholds(KinshipThresholds thresholds) const {
        const double max_difference =
            std::max(thresholds.distance * static_cast<double>(called),
                     (2 - 4 * thresholds.kinship) * get_min_heterozygous());
        const double excess = static_cast<double>(squared_difference) - max_difference;
        return excess > 0 && excess * excess > 4 * 4 * 3 * max_difference;
    }
};

std::optional<PairGenotypeCounts> count_pair_genotypes(const Fingerprints::GenotypeWords* left,
                                                       const Fingerprints::GenotypeWords* right,
                                                       std::size_t word_count,
                                                       KinshipThresholds thresholds) {
    constexpr std::size_t check_interval_words = 2;
    PairGenotypeCounts counts;
    for (std::size_t word = 0; word < word_count; ++word) {
        counts.add(left[word], right[word]);
        if ((word + 1) % check_interval_words == 0 && counts.exceeds_thresholds(thresholds))
            return std::nullopt;
    }
    return counts;
}

/// The half-open range of the sorted marker indices `discordant` that has the highest Poisson
/// log-likelihood ratio, by Kadane's algorithm; empty unless significant. With one haplotype
/// shared, genotypes differ at the rate `heterozygosity`, whereas errors occur at the pair's mean
/// rate.
std::pair<std::size_t, std::size_t> find_densest_cluster(const std::vector<std::size_t>& discordant,
                                                         double called_count,
                                                         double heterozygosity) {
    const double error_rate = static_cast<double>(discordant.size()) / called_count;
    if (error_rate >= heterozygosity) return {};
    const double gain_per_difference = std::log(heterozygosity / error_rate);
    const double loss_per_marker = heterozygosity - error_rate;
    // Scattered errors reach this score in fewer than one pair in a thousand.
    double best_score = std::log(1'000 * static_cast<double>(discordant.size()));
    std::pair<std::size_t, std::size_t> best_range;
    double score = 0;
    std::size_t begin = 0;
    for (std::size_t last = 1; last < discordant.size(); ++last) {
        const auto gap = static_cast<double>(discordant[last] - discordant[last - 1]);
        score += gain_per_difference - loss_per_marker * gap;
        if (score <= 0) {
            score = 0;
            begin = last;
        } else if (score > best_score) {
            best_score = score;
            best_range = {begin, last + 1};
        }
    }
    return best_range;
}

}  // namespace

Fingerprints::Fingerprints(const std::vector<FingerprintMarker>& markers, std::size_t cohort_size,
                           std::size_t panel_size)
    : marker_count_(markers.size()),
      word_count_(count_words(marker_count_)),
      rows_((cohort_size + panel_size) * word_count_),
      genome_indices_(marker_count_) {
    std::vector<std::size_t> by_position(marker_count_);
    std::ranges::iota(by_position, std::size_t{0});
    std::ranges::sort(by_position, {},
                      [&](std::size_t marker) { return markers[marker].genome_order; });
    for (std::size_t index = 0; index < marker_count_; ++index)
        genome_indices_[by_position[index]] = index;
    for (const FingerprintMarker& marker : markers)
        mean_heterozygosity_ += marker.heterozygosity / static_cast<double>(marker_count_);
    add_samples(markers, &FingerprintMarker::cohort, 0, cohort_size);
    add_samples(markers, &FingerprintMarker::panel, cohort_size, panel_size);
    for (std::size_t row_end = word_count_; word_count_ > 0 && row_end <= rows_.size();
         row_end += word_count_) {
        rows_[row_end - 1].missing |= ~get_valid_bits(word_count_ - 1, marker_count_);
    }
}

void Fingerprints::add_samples(const std::vector<FingerprintMarker>& markers,
                               Genotypes FingerprintMarker::* source, std::size_t first_row,
                               std::size_t sample_count) {
    parallel_for_each(count_words(sample_count), [&](std::size_t word) {
        for (std::size_t marker = 0; marker < marker_count_; ++marker) {
            const auto set_plane = [&](Word sample_bits, Word GenotypeWords::* plane) {
                for_each_bit(sample_bits, word, [&](std::size_t sample) {
                    rows_[(first_row + sample) * word_count_ + marker / word_bits].*plane |=
                        Word{1} << (marker % word_bits);
                });
            };
            const Genotypes& calls = markers[marker].*source;
            const Word first = calls.first()[word];
            const Word second = calls.second()[word] | (first & calls.haploid()[word]);
            set_plane(calls.missing()[word], &GenotypeWords::missing);
            set_plane(first ^ second, &GenotypeWords::heterozygous);
            set_plane(first & second, &GenotypeWords::homozygous_alt);
        }
    });
}

Relatedness Fingerprints::compare(std::size_t left, std::size_t right,
                                  KinshipThresholds thresholds) const {
    const auto counts = dispatch([&] {
        return count_pair_genotypes(rows_.data() + left * word_count_,
                                    rows_.data() + right * word_count_, word_count_, thresholds);
    });
    constexpr std::int64_t min_called_count = 20;
    constexpr std::int64_t sufficient_called_count = 2'000;
    const auto half_marker_count = static_cast<std::int64_t>(marker_count_ / 2);
    if (!counts ||
        counts->called < std::clamp(half_marker_count, min_called_count, sufficient_called_count))
        return {};

    const auto difference = static_cast<double>(counts->squared_difference);
    const double min_heterozygous = counts->get_min_heterozygous();
    return {difference / (2 * mean_heterozygosity_ * static_cast<double>(counts->called)),
            min_heterozygous == 0 ? 0 : 0.5 - difference / (4 * min_heterozygous), true};
}

bool Fingerprints::are_unrelated(std::size_t left, std::size_t right) const {
    // Unrelated samples are at distance 1; one sample with every heterozygote miscalled is at 0.5.
    constexpr double min_distance = 0.7;
    constexpr KinshipThresholds any_pair{.distance = 4};
    const Relatedness relatedness = compare(left, right, any_pair);
    return relatedness.is_measured && relatedness.distance >= min_distance;
}

DiscordantSegments Fingerprints::find_discordant_segments(std::size_t left,
                                                          std::size_t right) const {
    std::vector<std::size_t> discordant;
    double called_count = 0;
    for (std::size_t word = 0; word < word_count_; ++word) {
        const GenotypeWords& first = rows_[left * word_count_ + word];
        const GenotypeWords& second = rows_[right * word_count_ + word];
        const Word called = ~(first.missing | second.missing);
        called_count += std::popcount(called);
        const Word different = (first.heterozygous ^ second.heterozygous) |
                               (first.homozygous_alt ^ second.homozygous_alt);
        for_each_bit(different & called, word,
                     [&](std::size_t marker) { discordant.push_back(genome_indices_[marker]); });
    }
    std::ranges::sort(discordant);

    const std::size_t difference_count = discordant.size();
    std::size_t longest_span = 0;
    while (!discordant.empty()) {
        // Too few differences for a significant score are a cluster if they all lie close together.
        const bool is_compact = 100 * (discordant.back() - discordant.front() + 1) < marker_count_;
        const auto [begin, end] =
            is_compact ? std::pair(std::size_t{0}, discordant.size())
                       : find_densest_cluster(discordant, called_count, mean_heterozygosity_);
        if (begin == end) break;
        longest_span = std::max(longest_span, discordant[end - 1] - discordant[begin] + 1);
        discordant.erase(discordant.begin() + static_cast<std::ptrdiff_t>(begin),
                         discordant.begin() + static_cast<std::ptrdiff_t>(end));
    }
    if (longest_span == 0) return {};
    return {static_cast<double>(longest_span) / static_cast<double>(marker_count_),
            1 - static_cast<double>(discordant.size()) / static_cast<double>(difference_count)};
}

void MarkerSampler::add_site(const Site& site, const Genotypes& cohort, const Genotypes& panel) {
    if (!site.is_snp() || is_strand_ambiguous(site)) return;
    const AlleleCount in_cohort = cohort.count_alleles();
    const AlleleCount in_panel = panel.count_alleles();
    const AlleleCount pooled{in_cohort.alt + in_panel.alt, in_cohort.total + in_panel.total};
    if (pooled.minor() == 0) return;

    const double heterozygosity = 2 * pooled.maf() * (1 - pooled.maf());
    const auto site_hash =
        compute_stable_hash(get_chromosome_key(site.chrom), static_cast<std::uint64_t>(site.pos));
    const double rank = static_cast<double>(site_hash) / heterozygosity;
    if (rank >= max_rank_) return;
    markers_.push_back({rank, heterozygosity, cohort, panel, accepted_count_++});
    if (markers_.size() > max_marker_count_ + max_marker_count_ / 4) prune();
}

void MarkerSampler::prune() {
    std::ranges::stable_sort(markers_, {}, &Fingerprints::FingerprintMarker::rank);
    if (markers_.size() <= max_marker_count_) return;
    max_rank_ = markers_[max_marker_count_].rank;
    markers_.resize(max_marker_count_);
}

std::vector<Fingerprints::FingerprintMarker> MarkerSampler::take_markers() {
    prune();
    return std::exchange(markers_, {});
}

void MarkerSampler::add_markers(std::vector<Fingerprints::FingerprintMarker> markers) {
    const std::size_t offset = accepted_count_;
    for (Fingerprints::FingerprintMarker& marker : markers) {
        marker.genome_order += offset;
        accepted_count_ = std::max(accepted_count_, marker.genome_order + 1);
        markers_.push_back(std::move(marker));
    }
    prune();
}

Fingerprints MarkerSampler::build_fingerprints(std::size_t cohort_size, std::size_t panel_size) {
    return {take_markers(), cohort_size, panel_size};
}

}  // namespace imputiq::study
