#include "harmonize/homozygous_runs.hpp"

#include <algorithm>
#include <functional>

namespace imputiq::harmonize {
namespace {

/// A homozygous carrier call scores 1, so a run tolerates one heterozygote in five carrier calls.
constexpr std::int64_t heterozygote_penalty = 4;
constexpr std::int64_t min_run_score = 20;

/// A diploid sample can be homozygous by descent over a shorter interval.
constexpr std::int64_t min_interval_length_bp = 10'000'000;

/// The remainder of the file's interval may be pseudoautosomal.
constexpr double min_run_fraction = 0.75;

/// With fewer called alleles the minor allele is unknown, and ALT is used.
constexpr std::int64_t min_alleles_for_frequency = 20;

}  // namespace

void HomozygousRuns::add(const Genotypes& calls, std::int64_t pos) {
    span_.extend(pos);
    const AlleleCount count = calls.count_alleles();
    const bool is_ref_minor = count.total >= min_alleles_for_frequency && count.is_alt_major();
    for (std::size_t word = 0; word < calls.word_count(); ++word) {
        const Word first = calls.first()[word];
        const Word second = calls.second()[word];
        const Word diploid =
            get_valid_bits(word, calls.size()) & ~calls.haploid()[word] & ~calls.missing()[word];
        for_each_bit((first ^ second) & diploid, word, [&](std::size_t sample) {
            RunSearchState& run = runs_[sample];
            ++run.counts.heterozygous;
            run.best.last = std::min(run.best.last, pos - 1);
            run.score = std::max<std::int64_t>(0, run.score - heterozygote_penalty);
            if (run.score == 0) run.first = pos + 1;
        });
        const Word homozygous = is_ref_minor ? ~(first | second) : first & second;
        for_each_bit(homozygous & diploid, word, [&](std::size_t sample) {
            RunSearchState& run = runs_[sample];
            ++run.counts.homozygous;
            if (++run.score <= run.best_score) return;
            run.best_score = run.score;
            run.best = {run.first, no_position};
        });
    }
}

std::vector<Word> HomozygousRuns::find_samples() const {
    std::vector<Word> samples(count_words(runs_.size()));
    if (span_.last - span_.first < min_interval_length_bp) return samples;
    const double min_run_length_bp =
        min_run_fraction * static_cast<double>(span_.last - span_.first);
    for (std::size_t sample = 0; sample < runs_.size(); ++sample) {
        const RunSearchState& run = runs_[sample];
        if (run.best_score < min_run_score) continue;
        const Interval best = run.best.intersect(span_);
        set_bit(samples, sample, static_cast<double>(best.last - best.first) >= min_run_length_bp);
    }
    return samples;
}

Interval HomozygousRuns::find_span(ConstBits samples) const {
    std::vector<std::int64_t> first_positions;
    std::vector<std::int64_t> last_positions;
    for_each_bit(samples, [&](std::size_t sample) {
        first_positions.push_back(runs_[sample].best.intersect(span_).first);
        last_positions.push_back(runs_[sample].best.intersect(span_).last);
    });
    if (first_positions.empty()) return {};
    // A run extends into a pseudoautosomal region up to a heterozygote, and only errors shorten
    // it. So the boundary is estimated by a quantile on the short side of the median.
    const std::size_t rank = (first_positions.size() - 1) * 2 / 3;
    std::ranges::sort(first_positions);
    std::ranges::sort(last_positions, std::greater{});
    return {first_positions[rank], last_positions[rank]};
}

}  // namespace imputiq::harmonize
