#include "ancestry/simulation/pedigree.hpp"

#include <algorithm>
#include <cmath>

#include "util/random.hpp"

namespace imputiq::ancestry::simulation {
namespace {

struct Meiosis {
    std::uint32_t first_source = 0;  ///< the parent's haplotype that the gamete starts on
    std::vector<double> crossovers_cm;
};

/// One meiosis for each haplotype of a generation of `sample_count` individuals.
std::vector<Meiosis> sample_meioses(std::size_t sample_count, std::size_t parent_count,
                                    double length_cm, RandomGenerator& mating_random,
                                    RandomGenerator& crossover_random) {
    std::vector<Meiosis> meioses;
    const auto sample_gap_cm = [&] {
        return -100 * std::log1p(-crossover_random.sample_uniform());
    };
    for (std::size_t sample = 0; sample < sample_count; ++sample) {
        const std::size_t mother = mating_random.sample_index(parent_count);
        const std::size_t father =
            (mother + 1 + mating_random.sample_index(parent_count - 1)) % parent_count;
        for (const std::size_t parent : {mother, father}) {
            Meiosis& meiosis = meioses.emplace_back();
            meiosis.first_source =
                static_cast<std::uint32_t>(2 * parent + crossover_random.sample_index(2));
            double cm = sample_gap_cm();
            while (cm < length_cm) {
                meiosis.crossovers_cm.push_back(cm);
                cm += sample_gap_cm();
            }
        }
    }
    return meioses;
}

/// The same haplotype as segments of the parental generation.
std::vector<FounderSegment> trace_to_parents(const std::vector<FounderSegment>& segments,
                                             const std::vector<Meiosis>& meioses,
                                             std::uint32_t generation) {
    std::vector<FounderSegment> parent_segments;
    for (std::size_t index = 0; index < segments.size(); ++index) {
        const FounderSegment& segment = segments[index];
        const double end_cm = index + 1 < segments.size() ? segments[index + 1].start_cm : INFINITY;
        const auto& [first_source, crossovers] = meioses[segment.source];
        auto next = std::ranges::upper_bound(crossovers, segment.start_cm);
        std::uint32_t source =
            first_source ^ static_cast<std::uint32_t>((next - crossovers.begin()) % 2);
        parent_segments.push_back({segment.start_cm, source, segment.generation});
        for (; next != crossovers.end() && *next < end_cm; ++next)
            parent_segments.push_back({*next, source ^= 1, generation});
    }
    return parent_segments;
}

}  // namespace

// Tracing backwards visits only the ancestral segments of the last generation, for any population
// size.
std::vector<std::vector<FounderSegment>> simulate_inheritance(const Pedigree& pedigree,
                                                              double length_cm,
                                                              std::size_t chromosome) {
    std::vector<std::vector<FounderSegment>> haplotypes;
    for (std::uint32_t haplotype = 0; haplotype < 2 * pedigree.sample_count; ++haplotype)
        haplotypes.push_back({{0, haplotype, 0}});
    RandomGenerator mating_random(pedigree.seed, 1);
    RandomGenerator crossover_random(pedigree.seed, 2 + chromosome);
    const std::size_t population_size = pedigree.founder_indices.size();
    for (std::size_t generation = pedigree.generations; generation > 0; --generation) {
        const auto meioses = sample_meioses(
            generation == pedigree.generations ? pedigree.sample_count : population_size,
            population_size, length_cm, mating_random, crossover_random);
        for (auto& segments : haplotypes)
            segments = trace_to_parents(segments, meioses, static_cast<std::uint32_t>(generation));
    }
    for (auto& segments : haplotypes) {
        for (FounderSegment& segment : segments)
            segment.source = 2 * pedigree.founder_indices[segment.source / 2] + segment.source % 2;
    }
    return haplotypes;
}

}  // namespace imputiq::ancestry::simulation
