#include "ancestry/models/lamp/clustering.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

namespace imputiq::ancestry {
namespace {

using DenseVector = std::vector<double>;

constexpr int power_iterations = 25;

double dot(const DenseVector& a, const DenseVector& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

void add_scaled(DenseVector& point, const DenseVector& other, double factor) {
    for (std::size_t i = 0; i < point.size(); ++i) point[i] += factor * other[i];
}

void project_out(DenseVector& point, const DenseVector& direction) {
    const double squared = dot(direction, direction);
    if (squared > 0) add_scaled(point, direction, -dot(point, direction) / squared);
}

/// One row per marker: centered and scaled ALT counts, with 0 for a missing call.
std::vector<DenseVector> standardize_genotypes(const std::vector<SampleBatch>& window) {
    std::vector<DenseVector> rows(window.front().calls.size());
    for (std::size_t marker = 0; marker < rows.size(); ++marker) {
        DenseVector& row = rows[marker];
        AlleleCounts counts;
        for (const SampleBatch& batch : window) {
            const BatchCalls& calls = batch.calls[marker];
            const std::uint64_t second = calls.second | (calls.first & batch.haploid);
            for (std::size_t sample = 0; sample < batch.sample_count; ++sample) {
                const auto alts =
                    static_cast<float>((calls.first >> sample & 1) + (second >> sample & 1));
                const bool missing = (calls.missing >> sample & 1) != 0;
                row.push_back(missing ? NAN : alts);
                if (!missing) counts = counts + AlleleCounts{2 - alts, alts};
            }
        }
        const double p = estimate_frequency(counts);
        // Without the floor, a few carriers of rare alleles would dominate the components.
        const double scale = std::sqrt(std::max(p * (1 - p), 0.1));
        for (double& value : row) value = std::isnan(value) ? 0 : (value - 2 * p) / scale;
    }
    return rows;
}

/// The first principal component over samples, by power iteration. Its norm is its variance.
DenseVector compute_leading_component(const std::vector<DenseVector>& rows) {
    DenseVector direction(rows.front().size());
    for (const DenseVector& row : rows) add_scaled(direction, row, 1);
    for (int iteration = 0; iteration < power_iterations; ++iteration) {
        const double length = std::max(std::sqrt(dot(direction, direction)), 1e-12);
        DenseVector next(direction.size());
        for (const DenseVector& row : rows) add_scaled(next, row, dot(row, direction) / length);
        direction = std::move(next);
    }
    return direction;
}

/// [ancestry][sample]: the number of haplotype markers in the window called as that ancestry.
std::vector<DenseVector> count_called_ancestries(const std::vector<LabeledBatch>& window,
                                                 std::size_t ancestry_count) {
    std::vector<DenseVector> ancestry_counts(ancestry_count);
    for (const LabeledBatch& samples : window) {
        const std::size_t first = ancestry_counts.front().size();
        for (DenseVector& counts : ancestry_counts)
            counts.resize(first + samples.batch.sample_count);
        AncestryMasks masks(samples);
        for (std::size_t marker = 0; marker < samples.batch.calls.size(); ++marker) {
            masks.advance_to(marker);
            for (std::size_t haplotype = 0; haplotype < 2 * samples.batch.sample_count;
                 ++haplotype) {
                ++ancestry_counts[masks.ancestry(haplotype)][first + haplotype / 2];
            }
        }
    }
    return ancestry_counts;
}

/// Each sample's scores on the leading principal components.
std::vector<DenseVector> compute_principal_scores(std::vector<DenseVector> rows,
                                                  std::size_t component_count) {
    std::vector<DenseVector> scores(rows.front().size());
    for (std::size_t component = 0; component < component_count; ++component) {
        const DenseVector direction = compute_leading_component(rows);
        for (DenseVector& row : rows) project_out(row, direction);
        const double scale = std::max(std::pow(dot(direction, direction), 0.25), 1e-12);
        for (std::size_t sample = 0; sample < scores.size(); ++sample) {
            scores[sample].push_back(direction[sample] / scale);
        }
    }
    return scores;
}

/// Each vertex is the sample farthest from the affine span of the previous vertices.
std::vector<DenseVector> find_simplex_vertices(const std::vector<DenseVector>& scores,
                                               std::size_t count) {
    std::vector<DenseVector> residuals = scores;
    std::vector<DenseVector> vertices;
    while (vertices.size() < count) {
        const auto farthest =
            std::ranges::max_element(residuals, {}, [](const DenseVector& p) { return dot(p, p); });
        vertices.push_back(scores[static_cast<std::size_t>(farthest - residuals.begin())]);
        const DenseVector offset(farthest->begin(),
                                 farthest->end());  // The loop modifies the original.
        for (DenseVector& point : residuals) {
            if (vertices.size() == 1) {
                add_scaled(point, offset, -1);
            } else {
                project_out(point, offset);
            }
        }
    }
    return vertices;
}

}  // namespace

double compute_split_strength(const std::vector<LabeledBatch>& window, std::size_t ancestry_count,
                              std::size_t first_ancestry, std::size_t second_ancestry) {
    auto rows = standardize_genotypes(
        {std::from_range, std::views::transform(window, &LabeledBatch::batch)});
    // Project out the calls with the two ancestries merged, then the contrast between the two.
    auto directions = count_called_ancestries(window, ancestry_count);
    add_scaled(directions[second_ancestry], directions[first_ancestry], 1);
    std::swap(directions[first_ancestry], directions.back());
    double split_variance = 0;
    for (auto direction = directions.begin(); direction != directions.end(); ++direction) {
        split_variance = 0;
        for (DenseVector& row : rows) {
            split_variance += dot(row, row);
            project_out(row, *direction);
            split_variance -= dot(row, row);
        }
        for (auto remaining = direction + 1; remaining != directions.end(); ++remaining)
            project_out(*remaining, *direction);
    }
    const DenseVector residual_component = compute_leading_component(rows);
    return split_variance / std::max(std::sqrt(dot(residual_component, residual_component)), 1e-12);
}

std::vector<AncestryPair> cluster_samples(const std::vector<SampleBatch>& window,
                                          std::size_t ancestry_count) {
    const auto scores = compute_principal_scores(standardize_genotypes(window), ancestry_count - 1);
    const auto vertices = find_simplex_vertices(scores, ancestry_count);
    const auto pairs = list_unordered_pairs(ancestry_count);
    std::vector<AncestryPair> calls;
    calls.reserve(scores.size());
    for (const DenseVector& score : scores) {
        calls.push_back(*std::ranges::min_element(pairs, {}, [&](AncestryPair pair) {
            DenseVector offset = score;
            for (const std::uint8_t ancestry : pair) add_scaled(offset, vertices[ancestry], -0.5);
            return dot(offset, offset);
        }));
    }
    return calls;
}

}  // namespace imputiq::ancestry
