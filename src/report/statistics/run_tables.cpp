#include "report/statistics/run_tables.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace imputiq::report {
namespace {

ReportTable make_count_table(const ImputationRun& run) {
    const RunAccumulator& accumulator = *run.accumulator;
    ReportTable table{{"count_of", "count"}};
    table.rows = {
        {"Samples scored", run.metadata.sample_count},
        {"Samples in the panel", run.metadata.panel_sample_count},
        {"Typed variants", accumulator.count_excluded("typed")},
        {"Imputed variants", accumulator.imputed_count},
        {"Imputed variants that vary in the truth", accumulator.polymorphic.variant_count},
        {"Imputed variants that do not",
         accumulator.truth_count - accumulator.polymorphic.variant_count},
        {"Imputed variants with no true call",
         accumulator.truth_count > 0 ? accumulator.imputed_count - accumulator.truth_count : 0},
        {"True calls with no reads (DP 0), read as missing", run.metadata.zero_depth_call_count},
        {"Blocks of at least " + run.block_length, accumulator.count_nonempty_blocks()}};
    std::erase_if(table.rows, [](const ReportRow& row) { return row.back().to_number() <= 0; });
    return table;
}

ReportTable make_exclusion_table(const RunAccumulator& accumulator) {
    ReportTable table{{"reason", "sites", "rare", "low", "common", "no_minor_allele", "meaning"}};
    for (const auto& [reason, by_class] : accumulator.excluded_by_reason) {
        table.rows.push_back({reason, accumulator.count_excluded(reason), by_class[0], by_class[1],
                              by_class[2], by_class[3], describe_exclusion(reason)});
    }
    const std::int64_t count = accumulator.truth_count - accumulator.polymorphic.variant_count -
                               accumulator.all_heterozygous_count;
    if (count > 0) {
        table.rows.push_back({"monomorphic", count, 0, 0, 0, count,
                              "imputed, but monomorphic in the truth, so in no mean"});
    }
    return table;
}

/// Samples by increasing pooled r2. A large cohort is reduced to the lowest ranks and a systematic
/// subsample of the rest.
ReportTable make_sample_rank_table(const ReportTable& samples) {
    constexpr std::size_t lowest_rank_count = 500;
    constexpr std::size_t subsample_count = 500;
    std::vector<std::pair<double, const ReportRow*>> ranked;
    for (const ReportRow& row : samples.rows) {
        const double r2 = samples.get_number(row, "pooled_r2");
        if (!std::isnan(r2)) ranked.emplace_back(r2, &row);
    }
    std::ranges::sort(ranked);
    ReportTable table{{"rank", "sample", "group", "genotypes", "pooled_concordance", "pooled_r2",
                       "pooled_r2_rare", "pooled_r2_low", "pooled_r2_common", "flag"}};
    const std::size_t step =
        ranked.size() <= lowest_rank_count + subsample_count ? 1 : ranked.size() / subsample_count;
    for (std::size_t i = 0; i < ranked.size(); ++i) {
        if (i >= lowest_rank_count && (ranked.size() - 1 - i) % step != 0) continue;
        ReportRow& row = table.rows.emplace_back(ReportRow{i + 1});
        for (const std::string& column : std::span(table.columns).subspan(1)) {
            row.push_back(samples.get_field(*ranked[i].second, column));
        }
    }
    return table;
}

}  // namespace

std::string describe_exclusion(const std::string& reason) {
    static const std::map<std::string, const char*> descriptions{
        {"typed", "genotyped, by the array's list or the imputer's flag"},
        {"not_imputed", "in the truth, but not imputed"},
        {"not_in_truth", "imputed, but not in the truth"},
        {"allele_conflict", "with other alleles in the truth"},
        {"ambiguous_strand", "A/T or C/G, in files whose strands differ or are inverted"},
        {"symbolic_allele", "with an allele that is not a sequence"},
        {"duplicate", "repeating another record"},
        {"conflicting_duplicate", "repeating another record, with other genotypes"},
        {"failed_filter", "marked as failed in the FILTER column"},
        {"not_snp", "not a SNP, under --snps-only"},
        {"no_rsid", "with no rsID, under --rsids-only"}};
    if (const auto match = descriptions.find(reason); match != descriptions.end())
        return match->second;
    std::string description = reason;
    std::ranges::replace(description, '_', ' ');
    return description;
}

void add_run_tables(ImputationRun& run) {
    const RunAccumulator& accumulator = *run.accumulator;
    ReportTables& tables = run.derived_tables;
    tables["counts"] = make_count_table(run);
    tables["sites_left_out"] = make_exclusion_table(accumulator);
    tables["samples_left_out"] = run.metadata.excluded_samples;
    tables["stage_counts"] = run.metadata.stage_counts;
    tables["samples_ranked"] = make_sample_rank_table(run.samples);
    if (accumulator.truth_count == 0 || !run.has_variant_accuracy()) return;
    tables["pairs"] = accumulator.densities.make_pair_table();
    tables["iqs_minus_r2"] = accumulator.densities.make_difference_table();
    tables["windows"] = accumulator.overview_windows.make_mean_table(run.get_measure());
    tables["stretches"] = accumulator.detail_windows.find_low_accuracy_regions(run.get_measure());
}

}  // namespace imputiq::report
