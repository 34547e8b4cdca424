#include "ancestry/models/switch/expectation_step.hpp"

#include <boost/math/special_functions/digamma.hpp>

#include <cmath>

#include "ancestry/models/allele_counts.hpp"
#include "ancestry/models/switch/decoding.hpp"
#include "ancestry/models/switch/hmm.hpp"
#include "util/parallel.hpp"
#include "util/random.hpp"
#include "util/simd.hpp"

namespace imputiq::ancestry {
namespace {

double digamma(double value) {
    using namespace boost::math::policies;
    return boost::math::digamma(value, make_policy(promote_double<false>()));
}

/// Expected alleles by ancestry, summed lane by lane.
class LaneCounts {
public:
    LaneCounts(const std::vector<AlleleWeights>& weights, std::size_t ancestry_count)
        : ancestry_count_(ancestry_count), observed_(weights.size()), alt_(weights.size()) {
        odds_.reserve(weights.size());
        for (const AlleleWeights& weight : weights) odds_.push_back(weight[1] / weight[0]);
    }

    /// With `random`, a heterozygote's ALT is sampled to one ancestry instead of apportioned.
    void add(const ObservationGroup& group, const Trellis& trellis, LaneRandom* random) {
        dispatch([&] {
            if (ancestry_count_ == 2) return add_markers(group, trellis, random, 2);
            add_markers(group, trellis, random, ancestry_count_);
        });
    }

    [[nodiscard]] std::vector<AlleleCounts> sum_lanes() const {
        std::vector<AlleleCounts> counts(observed_.size());
        for (std::size_t index = 0; index < counts.size(); ++index) {
            const float alt = sum_of(alt_[index]);
            counts[index] = {std::max(0.0F, sum_of(observed_[index]) - alt), alt};
        }
        return counts;
    }

private:
    void add_markers(const ObservationGroup& group, const Trellis& trellis, LaneRandom* random,
                     std::size_t count) {
        // Indicator tables, indexed by MarkerObservation.
        constexpr Floats first_observed{1, 1, 1, 1, 1, 0, 1, 1};
        constexpr Floats second_observed{1, 1, 1, 1, 1, 0, 0, 0};
        constexpr Floats first_alt{0, 1, 0, 1, 0, 0, 0, 1};
        constexpr Floats second_alt{0, 0, 1, 1, 0, 0, 0, 0};
        constexpr Floats unordered_alt_table{0, 0, 0, 0, 1, 0, 0, 0};
        for (std::size_t marker = 0; marker < group.observations.size(); ++marker) {
            const Words observation = group.at(marker);
            const std::size_t row = marker * count;
            const Floats random_value = random != nullptr ? random->next() : Floats{};
            for (std::size_t a = 0; a < count; ++a) {
                for (std::size_t b = 0; b < count; ++b) {
                    const Floats& weight = trellis.weights[(row + a) * count + b];
                    Floats fraction = broadcast(odds_[row + a] / (odds_[row + a] + odds_[row + b]));
                    if (random != nullptr)
                        fraction = random_value < fraction ? broadcast(1) : Floats{};
                    const Floats unordered_alt = look_up(unordered_alt_table, observation);
                    observed_[row + a] += weight * look_up(first_observed, observation);
                    observed_[row + b] += weight * look_up(second_observed, observation);
                    alt_[row + a] +=
                        weight * (look_up(first_alt, observation) + unordered_alt * fraction);
                    alt_[row + b] += weight * (look_up(second_alt, observation) + unordered_alt -
                                               unordered_alt * fraction);
                }
            }
        }
    }

    std::size_t ancestry_count_;
    std::vector<float> odds_;
    LaneVector<Floats> observed_;
    LaneVector<Floats> alt_;
};

LaneRandom make_lane_random(std::uint64_t seed, std::uint64_t stream) {
    RandomGenerator random(seed, stream);
    Words seeds{};
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
        seeds[lane] = static_cast<std::uint32_t>(1 + random.sample_index(INT32_MAX - 1));
    }
    return LaneRandom(seeds);
}

}  // namespace

std::vector<AlleleWeights> compute_integrated_weights(const std::vector<AlleleCounts>& counts) {
    std::vector<AlleleWeights> weights(counts.size());
    parallel_for_ranges(counts.size(), 2048, [&](std::size_t begin, std::size_t end) {
        for (std::size_t index = begin; index < end; ++index) {
            const auto [ref, alt] = counts[index];
            const double total_digamma = digamma(2.0 + ref + alt);
            weights[index] = {static_cast<float>(std::exp(digamma(1.0 + ref) - total_digamma)),
                              static_cast<float>(std::exp(digamma(1.0 + alt) - total_digamma))};
        }
    });
    return weights;
}

ExpectationStep::ExpectationStep(std::vector<double> cm, const std::vector<SampleBatch>& batches,
                                 Tempering tempering)
    : cm_(std::move(cm)), tempering_(tempering) {
    for (const SampleBatch& batch : batches) batches_.push_back(split_into_groups(batch));
}

ExpectationResult ExpectationStep::run(const Admixture& admixture,
                                       const std::vector<AlleleWeights>& weights, PathMode paths,
                                       std::uint64_t seed) const {
    const HaplotypeChain chain = make_switch_chain(cm_, admixture, weights, tempering_);
    std::vector<ExpectationResult> partials(batches_.size());
    parallel_for_each(batches_.size(), [&](std::size_t index) {
        ExpectationResult& partial = partials[index];
        LaneRandom random = make_lane_random(seed, index);
        LaneCounts counts(weights, chain.ancestry_count);
        Trellis trellis;
        for (const ObservationGroup& group : batches_[index]) {
            if (paths == PathMode::best) find_best_path(chain, group, trellis);
            if (paths == PathMode::sampled) sample_path(chain, group, random, trellis);
            if (paths == PathMode::all) {
                compute_posteriors(chain, group, trellis);
                partial.statistics.add(
                    compute_posterior_statistics(trellis, group, chain.ancestry_count, cm_));
            }
            counts.add(group, trellis, paths == PathMode::sampled ? &random : nullptr);
            for (std::size_t lane = 0; lane < group.sample_count; ++lane) {
                partial.log_probability += trellis.log_probability[lane];
            }
        }
        partial.counts = counts.sum_lanes();
    });
    ExpectationResult total{std::vector<AlleleCounts>(weights.size())};
    for (const ExpectationResult& partial : partials) {
        total.counts = add_counts(std::move(total.counts), partial.counts);
        total.statistics.add(partial.statistics);
        total.log_probability += partial.log_probability;
    }
    return total;
}

}  // namespace imputiq::ancestry
