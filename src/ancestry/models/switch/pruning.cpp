#include "ancestry/models/switch/pruning.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "util/parallel.hpp"
#include "util/simd.hpp"

namespace imputiq::ancestry {
namespace {

constexpr double max_r2 = 0.15;
constexpr double ld_radius_cm = 0.5;
constexpr float residual_unit = 32;

/// Each sample's ALT count minus its expectation given the ancestry, quantized to 8 bits.
class Residuals {
public:
    Residuals(const std::vector<LabeledBatch>& samples, std::size_t ancestry_count)
        : width_(samples.size() * batch_size),
          values_(samples.front().batch.calls.size() * width_),
          squares_(samples.front().batch.calls.size()) {
        const auto counts = count_alleles_by_ancestry(samples, ancestry_count, {});
        parallel_for_each(samples.size(), [&](std::size_t index) {
            fill_columns(samples[index], index * batch_size, counts, ancestry_count);
        });
        for (std::size_t marker = 0; marker < squares_.size(); ++marker) {
            squares_[marker] = compute_dot_product(marker, marker);
        }
    }

    [[nodiscard]] bool is_correlated(std::size_t first_marker, std::size_t second_marker,
                                     double limit_r2) const {
        const double covariance = compute_dot_product(first_marker, second_marker);
        return covariance * covariance >
               limit_r2 * squares_[first_marker] * squares_[second_marker];
    }

private:
    void fill_columns(const LabeledBatch& samples, std::size_t column,
                      const std::vector<AlleleCounts>& counts, std::size_t ancestry_count) {
        AncestryMasks masks(samples);
        std::array<int, max_ancestries> expected{};
        for (std::size_t marker = 0; marker < squares_.size(); ++marker) {
            masks.advance_to(marker);
            for (std::size_t k = 0; k < ancestry_count; ++k) {
                expected[k] = static_cast<int>(std::lrint(
                    residual_unit * estimate_frequency(counts[marker * ancestry_count + k])));
            }
            const BatchCalls calls = samples.batch.calls[marker];
            const std::uint64_t second = calls.second | (calls.first & samples.batch.haploid);
            for (std::size_t sample = 0; sample < samples.batch.sample_count; ++sample) {
                if ((calls.missing >> sample & 1) != 0) continue;
                const auto alts =
                    static_cast<int>((calls.first >> sample & 1) + (second >> sample & 1));
                values_[marker * width_ + column + sample] = static_cast<std::int8_t>(
                    static_cast<int>(residual_unit) * alts - expected[masks.ancestry(2 * sample)] -
                    expected[masks.ancestry(2 * sample + 1)]);
            }
        }
    }

    [[nodiscard]] std::int32_t compute_dot_product(std::size_t first_marker,
                                                   std::size_t second_marker) const {
        const std::int8_t* a = &values_[first_marker * width_];
        const std::int8_t* b = &values_[second_marker * width_];
        std::int32_t sum = 0;
        for (std::size_t sample = 0; sample < width_; ++sample) sum += a[sample] * b[sample];
        return sum;
    }

    std::size_t width_;
    std::vector<std::int8_t> values_;
    std::vector<double> squares_;
};

/// With few samples, r² exceeds `max_r2` by chance, which would prune almost all markers.
double compute_r2_limit(const std::vector<LabeledBatch>& samples) {
    std::size_t count = 0;
    for (const LabeledBatch& labeled_batch : samples) count += labeled_batch.batch.sample_count;
    return std::max(max_r2, std::min(0.5, 6.0 / static_cast<double>(count)));
}

}  // namespace

std::vector<float> compute_informativeness(const std::vector<AlleleCounts>& counts,
                                           std::size_t ancestry_count) {
    std::vector<float> scores;
    for (std::size_t row = 0; row < counts.size(); row += ancestry_count) {
        float observed_count = 0;
        float sum = 0;
        float sum_of_squares = 0;
        for (std::size_t k = row; k < row + ancestry_count; ++k) {
            if (counts[k].ref + counts[k].alt == 0) continue;
            observed_count += 1;
            sum += estimate_frequency(counts[k]);
            sum_of_squares += estimate_frequency(counts[k]) * estimate_frequency(counts[k]);
        }
        const float mean = observed_count > 0 ? sum / observed_count : 0;
        const float variance = mean * (1 - mean);
        scores.push_back(observed_count < 2
                             ? variance
                             : (sum_of_squares / observed_count - mean * mean) / variance);
    }
    return scores;
}

MarkerGrid prune_markers(const std::vector<double>& cm, const std::vector<LabeledBatch>& samples,
                         std::size_t ancestry_count, const std::vector<float>& priority) {
    const Residuals residuals(samples, ancestry_count);
    const double limit = compute_r2_limit(samples);
    std::vector<std::uint32_t> order(cm.size());
    std::ranges::iota(order, 0);
    std::ranges::stable_sort(order, std::greater{}, [&](auto marker) { return priority[marker]; });

    std::vector<std::uint32_t> retained;
    dispatch([&] {
        for (const std::uint32_t marker : order) {
            const auto position = std::ranges::lower_bound(retained, marker);
            const auto is_tagged = [&](auto neighbor, const auto& end) {
                for (; neighbor != end && std::abs(cm[*neighbor] - cm[marker]) <= ld_radius_cm;
                     ++neighbor) {
                    if (residuals.is_correlated(marker, *neighbor, limit)) return true;
                }
                return false;
            };
            if (!is_tagged(position, retained.end()) &&
                !is_tagged(std::reverse_iterator(position), retained.rend())) {
                retained.insert(position, marker);
            }
        }
    });
    return {std::move(retained), cm};
}

}  // namespace imputiq::ancestry
