#include "ancestry/models/lamp/lamp.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "ancestry/models/allele_counts.hpp"
#include "ancestry/models/lamp/clustering.hpp"
#include "ancestry/models/switch/observations.hpp"
#include "util/parallel.hpp"
#include "util/simd.hpp"

namespace imputiq::ancestry {
namespace {

constexpr double changes_per_window = 0.25;  // expected per sample
// For small cohorts, windows are widened to contain this many expected changes in total.
constexpr double changes_in_cohort = 40;
constexpr std::size_t segments_each_side = 4;
constexpr std::size_t min_segment_markers = 4;
constexpr std::size_t clustering_starts = 4;
constexpr int max_window_iterations = 10;

/// Assigns each sample its most probable ancestry pair over a window.
class WindowClassifier {
public:
    WindowClassifier(const std::vector<AlleleCounts>& counts, const std::vector<double>& fractions)
        : pairs_(list_unordered_pairs(fractions.size())),
          marker_count_(counts.size() / fractions.size()) {
        for (const auto [a, b] : pairs_) {
            log_priors_.push_back(
                static_cast<float>(std::log((a == b ? 1 : 2) * fractions[a] * fractions[b])));
            for (std::size_t row = 0; row < counts.size(); row += fractions.size()) {
                tables_.push_back(make_log_emission_table(estimate_frequency(counts[row + a]),
                                                          estimate_frequency(counts[row + b]),
                                                          a == b));
            }
        }
    }

    /// Appends the calls of `group` for the window that starts at marker `begin`. Returns their log
    /// probability.
    double classify_group(const ObservationGroup& group, std::size_t begin,
                          std::vector<AncestryPair>& calls) const {
        LaneVector<Floats> scores(pairs_.size());
        dispatch([&] {
            for (std::size_t pair = 0; pair < pairs_.size(); ++pair) {
                Floats score = broadcast(log_priors_[pair]);
                for (std::size_t marker = 0; marker < marker_count_; ++marker) {
                    score +=
                        look_up(tables_[pair * marker_count_ + marker], group.at(begin + marker));
                }
                scores[pair] = score;
            }
        });
        double total = 0;
        for (std::size_t lane = 0; lane < group.sample_count; ++lane) {
            const auto best =
                std::ranges::max_element(scores, {}, [&](const Floats& s) { return s[lane]; });
            calls.push_back(pairs_[static_cast<std::size_t>(best - scores.begin())]);
            total += (*best)[lane];
        }
        return total;
    }

private:
    /// Phase is ignored, and a haploid call excludes pairs of distinct ancestries.
    static Floats make_log_emission_table(float p, float q, bool is_same_ancestry) {
        constexpr float impossible_log_probability = -20;
        const float log_hom_ref = std::log((1 - p) * (1 - q));
        const float log_het = std::log(p * (1 - q) + q * (1 - p));
        const float log_hom_alt = std::log(p * q);
        return Floats{log_hom_ref,
                      log_het,
                      log_het,
                      log_hom_alt,
                      log_het,
                      0,
                      is_same_ancestry ? log_hom_ref / 2 : impossible_log_probability,
                      is_same_ancestry ? log_hom_alt / 2 : impossible_log_probability};
    }

    std::vector<AncestryPair> pairs_;
    std::size_t marker_count_;
    std::vector<float> log_priors_;
    LaneVector<Floats> tables_;  // [pair][marker]
};

std::vector<SampleBatch> slice_markers(const std::vector<SampleBatch>& samples, std::size_t begin,
                                       std::size_t end) {
    std::vector<std::uint32_t> markers(end - begin);
    std::ranges::iota(markers, static_cast<std::uint32_t>(begin));
    return select_markers(samples, markers);
}

std::vector<AlleleCounts> count_alleles_from_calls(const std::vector<SampleBatch>& window,
                                                   const std::vector<AncestryPair>& calls,
                                                   std::size_t ancestry_count) {
    const auto markers = static_cast<std::uint32_t>(window.front().calls.size());
    AlleleCounter counter(markers, ancestry_count);
    auto call = calls.begin();
    for (const SampleBatch& batch : window) {
        LabeledBatch samples{batch, {}};
        for (std::size_t sample = 0; sample < batch.sample_count; ++sample, ++call) {
            for (const std::uint8_t ancestry : *call)
                samples.haplotypes.push_back({{markers, ancestry}});
        }
        counter.add(samples);
    }
    return counter.counts({});
}

/// Shrunk halfway to uniform, so that a single outlier cannot form its own ancestry.
std::vector<double> estimate_fractions(const std::vector<AncestryPair>& calls,
                                       std::size_t ancestry_count) {
    const double increment = 0.25 / static_cast<double>(calls.size());
    std::vector<double> fractions(ancestry_count, 0.5 / static_cast<double>(ancestry_count));
    for (const AncestryPair call : calls) {
        for (const std::uint8_t ancestry : call) fractions[ancestry] += increment;
    }
    return fractions;
}

/// The most frequent call in `votes`; `centre` wins a tie.
AncestryPair find_majority(const std::vector<AncestryPair>& votes, AncestryPair centre) {
    AncestryPair mode = centre;
    for (const AncestryPair vote : votes) {
        if (std::ranges::count(votes, vote) > std::ranges::count(votes, mode)) mode = vote;
    }
    return mode;
}

std::vector<std::size_t> sort_indices_descending(const std::vector<double>& values) {
    std::vector<std::size_t> order(values.size());
    std::ranges::iota(order, 0);
    std::ranges::stable_sort(order, std::greater{}, [&](std::size_t i) { return values[i]; });
    return order;
}

}  // namespace

struct Lamp::LampSweep {
    std::vector<LampWindow> windows;
    std::vector<double> sizes;
    double log_probability = 0;
};

Lamp::Lamp(const std::vector<double>& cm, const Admixture& admixture,
           const std::vector<AlleleCounts>& counts)
    : ancestry_count_(admixture.fractions.size()) {
    build_windows(cm, admixture, changes_per_window);
    for (LampWindow& window : windows_) {
        window.counts.assign(counts.data() + window.begin * ancestry_count_,
                             counts.data() + window.end * ancestry_count_);
    }
}

Lamp::Lamp(const std::vector<double>& cm, const Admixture& admixture,
           const std::vector<SampleBatch>& samples)
    : ancestry_count_(admixture.fractions.size()) {
    double size = 0;
    for (const SampleBatch& batch : samples) size += static_cast<double>(batch.sample_count);
    build_windows(cm, admixture, std::max(changes_per_window, changes_in_cohort / size));
    std::vector<LampSweep> sweeps(clustering_starts);
    parallel_for_each(sweeps.size(), [&](std::size_t start) {
        sweeps[start] = run_sweep(start * windows_.size() / sweeps.size() / 2, samples);
    });
    LampSweep& best = *std::ranges::max_element(sweeps, {}, &LampSweep::log_probability);
    windows_ = std::move(best.windows);
    relabel_by_rank(best.sizes, admixture.fractions);
}

void Lamp::build_windows(const std::vector<double>& cm, const Admixture& admixture,
                         double changes) {
    const auto& fractions = admixture.fractions;
    const double heterozygosity =
        1 - std::inner_product(fractions.begin(), fractions.end(), fractions.begin(), 0.0);
    const double window_cm =
        100 * changes / (2 * (admixture.generations - 1) * std::max(heterozygosity, 0.2));
    const double segment_cm = window_cm / (2 * segments_each_side + 1);
    for (std::uint32_t begin = 0, marker = 1; marker <= cm.size(); ++marker) {
        if (marker == cm.size() ||
            (marker - begin >= min_segment_markers && cm[marker] - cm[begin] >= segment_cm)) {
            segment_ends_.push_back(begin = marker);
        }
    }
    for (std::size_t centre = 0; centre < segment_ends_.size(); ++centre) {
        windows_.push_back(
            {centre > segments_each_side ? segment_ends_[centre - segments_each_side - 1] : 0,
             segment_ends_[std::min(centre + segments_each_side, segment_ends_.size() - 1)]});
    }
}

Lamp::LampSweep Lamp::run_sweep(std::size_t seed_window,
                                const std::vector<SampleBatch>& samples) const {
    std::vector<ObservationGroup> groups;
    for (const SampleBatch& batch : samples) groups.append_range(split_into_groups(batch));

    LampSweep sweep{windows_, std::vector<double>(ancestry_count_)};
    auto calls = cluster_samples(
        slice_markers(samples, windows_[seed_window].begin, windows_[seed_window].end),
        ancestry_count_);

    // Each window is initialized from the adjacent window's calls, which keeps labels consistent.
    const auto fit_window = [&](LampWindow& window) {
        const auto sliced = slice_markers(samples, window.begin, window.end);
        double log_probability = 0;
        std::vector<AncestryPair> previous;
        for (int iteration = 0; iteration < max_window_iterations && calls != previous;
             ++iteration) {
            window.counts = count_alleles_from_calls(sliced, calls, ancestry_count_);
            previous = std::exchange(calls, {});
            const WindowClassifier classifier(window.counts,
                                              estimate_fractions(previous, ancestry_count_));
            log_probability = 0;
            for (const ObservationGroup& group : groups)
                log_probability += classifier.classify_group(group, window.begin, calls);
        }
        return log_probability;
    };
    for (std::size_t index = seed_window; index < windows_.size(); ++index)
        fit_window(sweep.windows[index]);
    for (std::size_t index = windows_.size(); index-- > 0;) {
        sweep.log_probability += fit_window(sweep.windows[index]);
        std::ranges::transform(sweep.sizes, estimate_fractions(calls, ancestry_count_),
                               sweep.sizes.begin(), std::plus{});
    }
    return sweep;
}

void Lamp::relabel_by_rank(const std::vector<double>& sizes, const std::vector<double>& fractions) {
    const auto from = sort_indices_descending(sizes);
    const auto to = sort_indices_descending(fractions);
    for (LampWindow& window : windows_) {
        const auto counts = window.counts;
        for (std::size_t row = 0; row < counts.size(); row += ancestry_count_) {
            for (std::size_t rank = 0; rank < ancestry_count_; ++rank)
                window.counts[row + to[rank]] = counts[row + from[rank]];
        }
    }
}

std::vector<Tracts> Lamp::infer_ancestry(const SampleBatch& batch,
                                         const Admixture& admixture) const {
    const auto groups = split_into_groups(batch);
    std::vector<std::vector<AncestryPair>> calls(windows_.size());
    for (std::size_t index = 0; index < windows_.size(); ++index) {
        const WindowClassifier classifier(windows_[index].counts, admixture.fractions);
        for (const ObservationGroup& group : groups)
            classifier.classify_group(group, windows_[index].begin, calls[index]);
    }
    std::vector<Tracts> haplotypes;
    std::vector<AncestryPair> votes;
    std::vector<AncestryPair> consensus(windows_.size());
    const auto set_end = [&](Tract& tract, auto, auto last) {
        tract.end = segment_ends_[last - 1];
    };
    for (std::size_t sample = 0; sample < batch.sample_count; ++sample) {
        AncestryPair call{};
        for (std::size_t segment = 0; segment < windows_.size(); ++segment) {
            votes.clear();
            const std::size_t first = segment - std::min(segment, segments_each_side);
            const std::size_t last = std::min(segment + segments_each_side, windows_.size() - 1);
            for (auto index = first; index <= last; ++index) votes.push_back(calls[index][sample]);
            consensus[segment] = call =
                orient_pair(find_majority(votes, calls[segment][sample]), call);
        }
        for (const std::size_t haplotype_index : {0, 1})
            haplotypes.push_back(join_tracts(consensus, haplotype_index, set_end));
    }
    return haplotypes;
}

}  // namespace imputiq::ancestry
