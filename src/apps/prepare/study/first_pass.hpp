#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "apps/prepare/study/sources.hpp"
#include "harmonize/ploidy.hpp"
#include "harmonize/site_overlap.hpp"
#include "study/kinship.hpp"

namespace imputiq::prepare {

using harmonize::ChromosomePloidy;

/// The additive evidence on whether cohort and panel match.
struct MatchCounts {
    std::int64_t shared = 0;
    std::int64_t cohort = 0;
    std::int64_t panel = 0;  ///< Within the cohort's span.
    Counts ambiguous;        ///< The shared A/T and C/G SNPs, by alignment status.
    Counts strand;           ///< From StrandEvidence.
};

/// What the first pass finds on consecutive chromosomes.
struct ChromosomeScan {
    MatchCounts matches;
    harmonize::SiteOverlap::Statistics overlap;
    std::vector<ChromosomePloidy> ploidies;
    std::vector<double> missing_call_counts;  ///< One for each sample of the cohort.
    std::vector<study::Fingerprints::FingerprintMarker> markers;
};

/// Reads `chromosomes` of cohort and panel, and counts their sites in `results`.
ChromosomeScan scan_chromosomes(StudySources& sources, std::span<const StudyChromosome> chromosomes,
                                const StudyOptions& options, Results& results);

/// The statistics of the entire study that are needed before any output is written.
struct FirstPassStatistics {
    AlignmentRules rules;
    std::vector<ChromosomePloidy> ploidies;  ///< One for each chromosome of the study.
    std::vector<double> call_rates;          ///< One for each sample of the cohort.
    study::Fingerprints fingerprints;
};

/// Combines the scans of all chromosomes, in their order.
class FirstPass {
public:
    void add_scan(ChromosomeScan scan);

    /// Throws if cohort and panel share too few sites to be on one genome build.
    FirstPassStatistics finish(StudySources& sources, const StudyOptions& options,
                               Results& results);

private:
    void check_overlap(const GenotypeFiles& cohort, const GenotypeFiles& panel);
    /// On a strand conflict, reclassifies A/T and C/G SNPs as strand_ambiguous.
    bool exclude_ambiguous_on_conflict(Results& results) const;

    MatchCounts matches_;
    harmonize::SiteOverlap overlap_;
    std::vector<ChromosomePloidy> ploidies_;
    std::vector<double> missing_call_counts_;
    study::MarkerSampler sampler_;
};

}  // namespace imputiq::prepare
