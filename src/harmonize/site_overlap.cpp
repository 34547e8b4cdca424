#include "harmonize/site_overlap.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "util/counts.hpp"
#include "util/format.hpp"

namespace imputiq::harmonize {
namespace {

constexpr int control_shift_count = 2 * 62;
constexpr std::int64_t max_bin_length_bp = 32'000;
constexpr std::int64_t max_bin_positions = 16;
constexpr unsigned any_snp_class = 0b1111;

/// One bit for each class of SNP that is invariant to allele order and strand; 0 for an indel.
unsigned classify_snp(const Site& site) {
    if (site.ref.empty() || site.alt == ".") return any_snp_class;
    if (!site.is_snp()) return 0;
    // Bits 1 and 2 of the ASCII code: A 0, C 1, T 2, G 3.
    const unsigned ref = (static_cast<unsigned>(site.ref[0]) >> 1) & 3;
    const unsigned alt = (static_cast<unsigned>(site.alt[0]) >> 1) & 3;
    const bool is_c_g = (ref & alt & 1) != 0;
    return 1U << (is_c_g ? 0 : ref ^ alt);
}

/// An upper bound on the matches of unrelated lists: twice the mean, plus three Poisson standard
/// deviations. Where sites are so dense that it cannot be exceeded, halfway to a complete match.
double compute_chance_limit(double chance_matches, std::int64_t possible_count) {
    const auto possible = static_cast<double>(possible_count);
    return std::min({2 * chance_matches + 3 * std::sqrt(chance_matches) + 2,
                     (chance_matches + possible) / 2, 0.8 * possible});
}

}  // namespace

void SiteOverlap::OverlapWindow::merge(const OverlapWindow& other) {
    span.extend(other.span);
    possible += other.possible;
    length_bp += other.length_bp;
    shared += other.shared;
    control_pairs += other.control_pairs;
    allele_comparisons += other.allele_comparisons;
    allele_conflicts += other.allele_conflicts;
}

double SiteOverlap::OverlapWindow::compute_chance_matches() const {
    return static_cast<double>(control_pairs) / control_shift_count;
}

/// Unrelated SNPs conflict about half of the time.
bool SiteOverlap::OverlapWindow::has_allele_mismatch() const {
    return allele_conflicts >= 50 && 3 * allele_conflicts > allele_comparisons;
}

void SiteOverlap::add_site(std::size_t side, std::string_view chrom, const Site& site) {
    (side == 0 ? left : right).add(site);
    if (chromosomes_.empty() || chromosomes_.back().name != chrom) {
        finish_position();
        finish_bin();
        chromosomes_.push_back({std::string(chrom), {}, {}});
        occupancy_ = {};
        position_ = 0;
    }
    if (site.pos < position_) return;
    if (const std::int64_t distance = site.pos - position_; distance > 0) {
        finish_position();
        if (site.pos - bin_.span.first > max_bin_length_bp ||
            std::ranges::min(bin_position_counts_) >= max_bin_positions) {
            finish_bin();
        }
        for (std::uint64_t& bits : occupancy_) bits = distance < 64 ? bits << distance : 0;
        position_ = site.pos;
    }
    snp_classes_[side] |= classify_snp(site);
    if ((occupancy_[side] & 1) != 0) return;
    occupancy_[side] |= 1;
    const std::uint64_t other = occupancy_[1 - side];
    bin_.span.extend(position_);
    bin_.shared += static_cast<std::int64_t>(other & 1);
    bin_.control_pairs += std::popcount(other >> 2);
    adjacent_pairs_[side] += static_cast<std::int64_t>((other >> 1) & 1);
    ++bin_position_counts_[side];
    ++chromosomes_.back().position_counts[side];
}

void SiteOverlap::finish_position() {
    const auto has_alleles = [](unsigned bits) { return bits != 0 && bits != any_snp_class; };
    if (std::ranges::all_of(snp_classes_, has_alleles)) {
        ++bin_.allele_comparisons;
        bin_.allele_conflicts += (snp_classes_[0] & snp_classes_[1]) == 0 ? 1 : 0;
    }
    snp_classes_ = {};
}

/// Bins are short so that a gap in one list does not count as unmatched sites of the other.
void SiteOverlap::finish_bin() {
    bin_.possible = std::ranges::min(bin_position_counts_);
    bin_.length_bp = bin_.span.length();
    if (bin_.possible > 0 || bin_.control_pairs > 0) {
        auto& [name, position_counts, windows] = chromosomes_.back();
        const std::int64_t window_size =
            std::max(max_bin_positions, std::ranges::min(position_counts) / 256);
        if (windows.empty() || windows.back().possible >= window_size) windows.emplace_back();
        windows.back().merge(bin_);
    }
    bin_ = {};
    bin_position_counts_ = {};
}

SiteOverlap SiteOverlap::make_finished_copy() const {
    SiteOverlap finished = *this;
    finished.finish_position();
    finished.finish_bin();
    return finished;
}

SiteOverlap::Statistics SiteOverlap::get_statistics() const {
    return {make_finished_copy().chromosomes_, adjacent_pairs_, left.sites(), right.sites()};
}

void SiteOverlap::add_statistics(const Statistics& statistics) {
    chromosomes_.append_range(statistics.chromosomes);
    add_elementwise(adjacent_pairs_, statistics.adjacent_pairs);
    for (const Site& site : statistics.left_sites) left.add(site);
    for (const Site& site : statistics.right_sites) right.add(site);
}

std::int64_t SiteOverlap::count_possible_matches() const {
    std::int64_t count = 0;
    for (const ChromosomeOverlap& chromosome : chromosomes_) {
        count += std::ranges::min(chromosome.position_counts);
    }
    return count;
}

std::optional<std::string> SiteOverlap::find_global_mismatch(const OverlapWindow& total) const {
    const std::int64_t possible = count_possible_matches();
    if (total.has_allele_mismatch()) {
        return format_text("; the alleles differ at {} of {} SNP positions that both have",
                           total.allele_conflicts, total.allele_comparisons);
    }
    // CpG sites make adjacent SNPs common, so a 0-based list can match above chance.
    const std::int64_t adjacent = std::ranges::max(adjacent_pairs_);
    if (total.shared == 0 || (adjacent >= 10 && 2 * adjacent > 3 * total.shared)) return "";
    if (2 * total.shared < possible && has_build_conflict(left, right)) return "";
    constexpr std::int64_t min_testable_positions = 30;
    const double chance_matches = total.compute_chance_matches();
    if (possible < min_testable_positions && chance_matches < 1) {
        return is_overlap_low(total.shared, possible) ? std::optional<std::string>("")
                                                      : std::nullopt;
    }
    if (static_cast<double>(total.shared) > compute_chance_limit(chance_matches, possible) &&
        50 * total.shared >= possible) {
        return std::nullopt;
    }
    return format_text("; {} of {} positions are shared, and {:.0f} are expected by chance",
                       total.shared, possible, chance_matches);
}

std::optional<std::string> SiteOverlap::find_local_mismatch(const ChromosomeOverlap& chromosome,
                                                            const OverlapWindow& total) {
    const auto compute_excess = [](const OverlapWindow& interval) {
        return static_cast<double>(interval.shared) - interval.compute_chance_matches();
    };
    const auto compute_max_excess = [](const OverlapWindow& interval) {
        return static_cast<double>(interval.possible) - interval.compute_chance_matches();
    };
    if (compute_max_excess(total) < 1) return std::nullopt;

    // Kadane's algorithm finds the interval that falls most below a quarter of the mean excess.
    const double rate = compute_excess(total) / compute_max_excess(total) / 4;
    const auto compute_deficit = [&](const OverlapWindow& interval) {
        return rate * compute_max_excess(interval) - compute_excess(interval);
    };
    OverlapWindow chromosome_total;
    OverlapWindow current;
    OverlapWindow worst;
    for (const OverlapWindow& window : chromosome.windows) {
        chromosome_total.merge(window);
        if (compute_deficit(current) <= 0) current = {};
        current.merge(window);
        if (compute_deficit(current) > compute_deficit(worst)) worst = current;
    }

    const double other_max_excess = compute_max_excess(total) - compute_max_excess(worst);
    if (other_max_excess < 1 || 20 * worst.possible < chromosome_total.possible)
        return std::nullopt;
    // Arrays have dense clusters of clinical variants, which a cohort rarely has. So the interval's
    // length bounds its expected matches too, at twice their density elsewhere.
    const double length_ratio = static_cast<double>(worst.length_bp) /
                                static_cast<double>(total.length_bp - worst.length_bp);
    const double expected_excess =
        (compute_excess(total) - compute_excess(worst)) *
        std::min(compute_max_excess(worst) / other_max_excess, 2 * length_ratio);
    const double chance_matches = worst.compute_chance_matches();
    if (expected_excess < 40 + 6 * std::sqrt(chance_matches) ||
        compute_excess(worst) > expected_excess / 4 ||
        static_cast<double>(worst.shared) > compute_chance_limit(chance_matches, worst.possible)) {
        return std::nullopt;
    }
    return format_text(
        "; in {}, {} of {} positions are shared and {:.0f} are expected by chance, while "
        "{} of {} are shared elsewhere",
        format_region(chromosome.name, worst.span), worst.shared, worst.possible, chance_matches,
        total.shared - worst.shared, total.possible - worst.possible);
}

std::optional<std::string> SiteOverlap::find_mismatch() const {
    const SiteOverlap finalized = make_finished_copy();
    OverlapWindow total;
    for (const ChromosomeOverlap& chromosome : finalized.chromosomes_) {
        for (const OverlapWindow& window : chromosome.windows) total.merge(window);
    }
    auto mismatch = find_global_mismatch(total);
    for (const ChromosomeOverlap& chromosome : finalized.chromosomes_) {
        // Releases of one nuclear assembly can differ in the mitochondrial sequence (hg19, b37).
        if (mismatch || get_chromosome_key(chromosome.name) == "MT") continue;
        mismatch = find_local_mismatch(chromosome, total);
    }
    if (mismatch) *mismatch += describe_mismatch(left, right);
    return mismatch;
}

}  // namespace imputiq::harmonize
