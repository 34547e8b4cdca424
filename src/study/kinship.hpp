#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "genome/genotypes.hpp"

namespace imputiq::study {

/// The genetic similarity of two samples.
struct Relatedness {
    /// The summed squared genotype difference, divided by its expectation for unrelated samples: 0
    /// for duplicates. Unlike kinship it needs no heterozygotes, so it suits inbred lines and male
    /// X.
    double distance = 1;
    /// KING-robust (Manichaikul et al. 2010): 1/4 at the first degree, 1/8 at the second.
    double kinship = 0;
    bool is_measured =
        false;  ///< False if the values above are the defaults for unrelated samples.
};

/// The pairs to measure exactly: those within `distance`, or of at least `kinship`.
struct KinshipThresholds {
    double distance = 0;
    double kinship = 0.5;
};

/// The clusters among a pair's discordant genotypes.
struct DiscordantSegments {
    double marker_fraction = 0;      ///< Of all markers, those that the longest cluster spans.
    double difference_fraction = 0;  ///< Of the differences, those in any cluster.
};

/// The genotypes at a subset of SNPs, with one row for each sample: the cohort, then the panel.
class Fingerprints {
public:
    struct FingerprintMarker {
        double rank = 0;
        double heterozygosity = 0;
        Genotypes cohort;
        Genotypes panel;
        std::size_t genome_order = 0;  ///< Increases along the genome.
    };

    /// `markers` are sorted by rank, so that any prefix is an unbiased sample of the genome.
    Fingerprints(const std::vector<FingerprintMarker>& markers, std::size_t cohort_size,
                 std::size_t panel_size);

    [[nodiscard]] std::size_t markers() const { return marker_count_; }

    /// Returns the defaults for unrelated samples if too few SNPs are called in both, or as soon as
    /// the differences significantly exceed `thresholds`. That early exit avoids most of the work.
    [[nodiscard]] Relatedness compare(std::size_t left, std::size_t right,
                                      KinshipThresholds thresholds) const;

    /// Whether the genotypes show that two rows with the same name are different samples.
    [[nodiscard]] bool are_unrelated(std::size_t left, std::size_t right) const;

    /// The segments where two similar samples differ as if they shared only one haplotype. There
    /// are none if their differences are scattered, as genotyping errors are.
    [[nodiscard]] DiscordantSegments find_discordant_segments(std::size_t left,
                                                              std::size_t right) const;

    /// One sample at 64 markers.
    struct GenotypeWords {
        Word missing = 0;
        Word heterozygous = 0;
        Word homozygous_alt = 0;
    };

private:
    void add_samples(const std::vector<FingerprintMarker>& markers,
                     Genotypes FingerprintMarker::* source, std::size_t first_row,
                     std::size_t sample_count);

    std::size_t marker_count_;
    std::size_t word_count_;
    double mean_heterozygosity_ = 0;
    std::vector<GenotypeWords> rows_;
    std::vector<std::size_t> genome_indices_;  ///< Each marker's index when sorted by position.
};

/// Retains a bounded random sample of SNPs, weighted by heterozygosity.
class MarkerSampler {
public:
    MarkerSampler() = default;
    explicit MarkerSampler(std::size_t max_marker_count) : max_marker_count_(max_marker_count) {}

    /// `panel` has no samples when there is no panel.
    void add_site(const Site& site, const Genotypes& cohort, const Genotypes& panel);

    /// Removes and returns the sample, by rank.
    [[nodiscard]] std::vector<Fingerprints::FingerprintMarker> take_markers();

    /// Adds another sampler's take_markers, whose sites follow all that were added.
    void add_markers(std::vector<Fingerprints::FingerprintMarker> markers);

    [[nodiscard]] Fingerprints build_fingerprints(std::size_t cohort_size, std::size_t panel_size);

private:
    void prune();

    std::vector<Fingerprints::FingerprintMarker> markers_;
    std::size_t max_marker_count_ = 16'384;
    double max_rank_ = INFINITY;
    std::size_t accepted_count_ = 0;
};

}  // namespace imputiq::study
