#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harmonize/ploidy.hpp"
#include "io/results/results.hpp"

namespace imputiq::prepare {

struct StudyOptions {
    std::vector<std::string> genotypes;
    std::vector<std::string> panel;
    std::string map;
    std::string samples;
    std::string groups;
    std::string groups_column;
    harmonize::PloidyOptions ploidy;

    std::string design;  ///< panel, folds, loo, self, or none to write the cohort alone.
    std::string region;
    int folds = 5;
    std::uint64_t seed = 1;
    std::int64_t chunk_size = 20'000'000;
    std::int64_t buffer = 500'000;
    std::int64_t sample_windows = 0;  ///< The number of chunks to sample; 0 for all.
    double min_call_rate = 0;
    double min_gq = 0;
    double min_dp = 0;
    bool pass_only = true;
    bool chunk_files = true;
    bool site_list = false;
    bool batch_contigs = true;
    bool keep_phase = false;
    bool phase_panel = false;
    bool trust_strand = false;
    bool provisional_ref = false;

    /// Whether the panels are made from the cohort.
    [[nodiscard]] bool is_cohort_panel() const { return has_folds() || design == "self"; }
    [[nodiscard]] bool has_folds() const { return design == "folds" || design == "loo"; }
    [[nodiscard]] bool writes_chunk_files() const {
        return chunk_files && design != "loo" && sample_windows == 0;
    }
    [[nodiscard]] bool needs_phasing() const {
        return is_cohort_panel() ? !keep_phase : phase_panel;
    }
};

/// Throws InputError with `description` unless `condition` holds.
void require_usage(bool condition, const std::string& description);

/// Throws InputError if an option is out of range.
void check_study_options(const StudyOptions& options, bool has_panel);

/// Validates a cohort against its panel, assigns target and reference samples, and splits both into
/// chunks. Nothing here depends on an array, so all arrays share the result.
void prepare_study(const StudyOptions& options, Results& results);

}  // namespace imputiq::prepare
