#include "apps/prepare/estimate.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <utility>

#include "apps/prepare/study/chunk_plan.hpp"
#include "io/stream/output_file.hpp"
#include "io/vcf/genotype_reader.hpp"
#include "study/chunks.hpp"
#include "study/task_costs.hpp"
#include "util/error.hpp"
#include "util/format.hpp"
#include "util/text.hpp"

namespace imputiq::prepare {
namespace {

using study::TaskCost;
using study::TaskSize;

/// The costs of each process, in the order of their first tasks.
class CostTable {
public:
    void add_tasks(const std::string& process, const TaskCost& cost, double task_count = 1) {
        // Nextflow's wrapper scripts and logs.
        constexpr TaskCost overhead{.cpu_seconds = 0.2, .disk_bytes = 15'000};
        auto row = std::ranges::find(rows_, process, &CostRow::process);
        if (row == rows_.end()) row = rows_.insert(row, {process});
        row->task_count += task_count;
        row->total.cpu_seconds += task_count * (cost.cpu_seconds + overhead.cpu_seconds);
        row->total.memory_mb = std::max(cost.memory_mb, row->total.memory_mb);
        row->total.disk_bytes += task_count * (cost.disk_bytes + overhead.disk_bytes);
    }

    [[nodiscard]] std::string format_table() const {
        std::string text = "process\ttasks\tcpu_seconds\tpeak_memory_mb\tdisk_bytes\n";
        for (const auto& [process, task_count, total] : rows_) {
            append_row(text, process, std::llround(task_count), total.cpu_seconds, total.memory_mb,
                       total.disk_bytes);
        }
        return text;
    }

private:
    struct CostRow {
        std::string process;
        double task_count = 0;
        TaskCost total;
    };
    std::vector<CostRow> rows_;
};

/// The positions of an array's sites.
class TypedPositions {
public:
    explicit TypedPositions(const std::string& path) {
        GenotypeReader reader(path, {.sites_only = true});
        for (GenotypeRecord record; reader.next(record); ++site_count_)
            positions_[record.site.chrom].push_back(record.site.pos);
    }

    [[nodiscard]] double get_site_count() const { return site_count_; }

    /// The sites that a chunk of the plan is imputed from; 0 if they are too few.
    [[nodiscard]] double count_sites_in(const PlannedChunk& chunk) const {
        const auto entry = positions_.find(chunk.chrom);
        if (entry == positions_.end()) return 0;
        const auto count = std::ranges::upper_bound(entry->second, chunk.intervals.buffered.last) -
                           std::ranges::lower_bound(entry->second, chunk.intervals.buffered.first);
        return count < study::min_typed_site_count ? 0 : static_cast<double>(count);
    }

private:
    std::map<std::string, std::vector<std::int64_t>> positions_;
    double site_count_ = 0;
};

/// Mirrors the pipeline's tasks for one study.
class StudyEstimator {
public:
    StudyEstimator(const Json& plan, const EstimateOptions& options)
        : plan_(plan),
          options_(options),
          has_panel_(plan.at("panel_source").at("role") == "panel"),
          cohort_{.sample_count = plan.at("cohort_samples"), .site_count = plan.at("cohort_sites")},
          model_(plan.at("cohort_bytes"), cohort_.sample_count, cohort_.site_count),
          arrays_(options.typed.begin(), options.typed.end()) {}

    std::string estimate() {
        add_preparation();
        std::vector<std::vector<PlannedChunk>> batches;
        for (const Json& entry : plan_.at("chunks")) batches.push_back(parse_chunk_plan(entry));
        double scored_site_count = 0;
        std::map<std::string, TaskSize> chromosome_sizes;
        for (const auto& chunks : batches) {
            const TaskSize size = get_size(chunks);
            const auto [chromosome, is_new] =
                chromosome_sizes.try_emplace(chunks.at(0).chrom, size);
            if (!is_new) chromosome->second.site_count += size.site_count;
            scored_site_count += static_cast<double>(count_truth_sites(chunks));
        }
        if (has_panel_ || !options_.imputers.empty()) {
            for (const auto& [chrom, size] : chromosome_sizes)
                table_.add_tasks("PREPARE_CHUNKS", model_.estimate_chunk_files(size));
        }
        for (const auto& chunks : batches) {
            if (options_.evaluate) add_evaluation(chunks);
            if (options_.imputers.empty()) continue;
            for (const PlannedChunk& chunk : chunks) add_imputation(chunk);
            table_.add_tasks("SCORE", study::estimate_score(get_size(chunks)),
                             static_cast<double>(arrays_.size() * options_.imputers.size()));
            add_imputed_file_tasks(chunks);
        }
        add_tables(scored_site_count);
        return table_.format_table();
    }

private:
    [[nodiscard]] TaskSize get_size(std::span<const PlannedChunk> chunks) const {
        TaskSize size{cohort_.sample_count, plan_.at("panel_samples")};
        for (const PlannedChunk& chunk : chunks)
            size.site_count += static_cast<double>(chunk.site_counts.panel);
        return size;
    }

    /// A holdout also imputes the whole array, and scores that without truth.
    [[nodiscard]] bool is_holdout() const { return options_.round_count > 1; }

    /// `total` is the cost of the study in one task.
    void add_study(const TaskCost& total) {
        const auto add_step = [&](const char* process, double cpu_share, double disk_share,
                                  double task_count) {
            table_.add_tasks(process,
                             {total.cpu_seconds * cpu_share / task_count, total.memory_mb,
                              total.disk_bytes * disk_share / task_count},
                             task_count);
        };
        if (options_.indexed_file_count > 0) {
            add_step("INDEX_GENOTYPES", 0.15, 0, options_.indexed_file_count);
            add_step("SPLIT_STUDY", 0, 0, 1);
        }
        if (!plan_.contains("parts")) return add_step("PREPARE_STUDY", 1, 1, 1);
        add_step("SCAN_PART", 0.25, 0, plan_["parts"]);
        add_step("ASSIGN_SAMPLES", 0, 0, 1);
        add_step("WRITE_PART", 0.6, 1, plan_["parts"]);
        // Imputers that write files need the cohort in one file too.
        const double merged_share = options_.imputers.empty() ? 0 : 1;
        add_step("MERGE_STUDY", 0.5 * merged_share, merged_share, 1);
    }

    void add_preparation() {
        TaskSize size = cohort_;
        size.panel_sample_count = has_panel_ ? plan_.at("panel_samples").get<double>() : 0;
        add_study(model_.estimate_study(size));
        const auto round_count = static_cast<double>(options_.round_count);
        for (const TypedPositions& array : arrays_) {
            size.typed_site_count = array.get_site_count();
            if (round_count == 1)
                table_.add_tasks("MASK", model_.estimate_mask(size, options_.imputers.empty()));
            if (options_.evaluate) {
                table_.add_tasks("MERGE_LD",
                                 study::estimate_table_pass(size.site_count, study::ld_row_bytes));
            } else {
                table_.add_tasks("LD", study::estimate_ld(size, 1));
            }
            size.typed_site_count *= round_count;
            if (round_count > 1)
                table_.add_tasks("HOLDOUT_ROUNDS", model_.estimate_mask(size, false));
            if (!options_.imputers.empty())
                table_.add_tasks("PREPARE_TARGETS", model_.estimate_targets(size));
            size.typed_site_count = array.get_site_count();
            if (is_holdout()) table_.add_tasks("PREPARE_TARGETS", model_.estimate_targets(size));
        }
    }

    void add_evaluation(std::span<const PlannedChunk> chunks) {
        TaskSize size = get_size(chunks);
        for (const TypedPositions& array : arrays_) {
            for (const PlannedChunk& chunk : chunks)
                size.typed_site_count += array.count_sites_in(chunk);
        }
        // Leave-one-out has no folds in its plan, and phases the cohort once.
        const bool is_leave_one_out = plan_.at("folds").empty();
        const std::size_t panel_count = std::max<std::size_t>(1, plan_.at("folds").size());
        TaskCost cost = study::estimate_evaluation(size, arrays_.size(), panel_count);
        if (is_leave_one_out) cost.cpu_seconds *= study::leave_one_out_imputation_factor;
        if (plan_.at("phase_panel") == true) {
            const double phasing_factor =
                is_leave_one_out ? study::leave_one_out_phasing_factor
                                 : static_cast<double>(std::max<std::size_t>(1, panel_count - 1));
            cost.cpu_seconds +=
                phasing_factor * model_.estimate_builtin_panel_phasing(size).cpu_seconds;
        }
        table_.add_tasks("EVALUATE", cost);
        table_.add_tasks("CHUNK_LD", study::estimate_ld(size, arrays_.size()));
    }

    /// The tasks that run only for the arrays from which `chunks` are imputed.
    void add_imputed_file_tasks(std::span<const PlannedChunk> chunks) {
        const TaskSize size = get_size(chunks);
        const auto task_count = static_cast<double>(options_.imputers.size());
        for (const TypedPositions& array : arrays_) {
            const auto is_imputed = [&](const PlannedChunk& chunk) {
                return array.count_sites_in(chunk) > 0;
            };
            if (std::ranges::none_of(chunks, is_imputed)) continue;
            if (is_holdout()) table_.add_tasks("SCORE", study::estimate_score(size), task_count);
            if (options_.publish_dosages)
                table_.add_tasks("EXTRACT_DOSAGES",
                                 {.cpu_seconds = NAN,
                                  .memory_mb = NAN,
                                  .disk_bytes = study::estimate_beagle(size).disk_bytes},
                                 task_count);
        }
    }

    void add_imputation(const PlannedChunk& chunk) {
        std::vector<double> typed_site_counts;
        for (const TypedPositions& array : arrays_) {
            if (const double count = array.count_sites_in(chunk); count > 0)
                typed_site_counts.push_back(count);
        }
        if (typed_site_counts.empty()) return;
        TaskSize size = get_size({&chunk, 1});
        if (!chunk.batch.empty())
            table_.add_tasks("EXTRACT_CONTIG", model_.estimate_panel_conversion(size));
        for (const Json& fold : plan_.at("folds")) {
            size.sample_count = static_cast<double>(fold.at("members").size());
            size.panel_sample_count = fold.at("panel_people");
            add_panel(size);
            for (const double typed_site_count : typed_site_counts) {
                size.typed_site_count = typed_site_count;
                add_jobs(size);
            }
        }
    }

    void add_panel(const TaskSize& size) {
        if (options_.panel_phaser == "beagle")
            table_.add_tasks("PHASE_PANEL", model_.estimate_beagle_panel_phasing(size));
        if (options_.panel_phaser == "builtin")
            table_.add_tasks("BUILTIN_PHASE_PANEL", model_.estimate_builtin_panel_phasing(size));
        for (const std::string& imputer : options_.imputers) {
            if (imputer != "beagle" && imputer != "builtin")
                table_.add_tasks(to_upper(imputer) + "_PANEL",
                                 model_.estimate_panel_conversion(size));
        }
    }

    void add_jobs(const TaskSize& size) {
        const auto job_count = static_cast<double>(options_.round_count + (is_holdout() ? 1 : 0));
        if (options_.phase_targets)
            table_.add_tasks("PHASE_TARGET", model_.estimate_target_phasing(size), job_count);
        const std::map<std::string, TaskCost> costs{
            {"beagle", study::estimate_beagle(size)},
            {"minimac4", study::estimate_minimac4(size)},
            {"builtin", study::estimate_builtin(size)},
            {"impute2", study::estimate_legacy_imputer(size, false)},
            {"beagle3", study::estimate_legacy_imputer(size, true)}};
        for (const std::string& imputer : options_.imputers) {
            const auto cost = costs.find(imputer);
            if (cost == costs.end())
                throw InputError("--imputer " + quote(imputer) + " is not known", "See --help.");
            table_.add_tasks(to_upper(imputer), cost->second, job_count);
        }
    }

    void add_tables(double site_count) {
        const auto array_count = static_cast<double>(arrays_.size());
        const auto imputer_count =
            static_cast<double>(options_.imputers.size() + (options_.evaluate ? 1 : 0));
        const double run_count = array_count * imputer_count;
        table_.add_tasks("MERGE_SCORES",
                         study::estimate_table_pass(site_count, study::variant_row_bytes),
                         run_count * (is_holdout() ? 2 : 1));
        table_.add_tasks("BIN", study::estimate_table_pass(site_count, 0), run_count);
        table_.add_tasks("DESCRIBE_RUN", {.disk_bytes = study::ld_row_bytes * cohort_.site_count},
                         run_count);
        table_.add_tasks("IMPUTABILITY",
                         study::estimate_table_pass(site_count * array_count, 8 + 12 / array_count),
                         imputer_count);
        TaskCost report = study::estimate_table_pass(site_count * run_count, 0);
        report.memory_mb += 15 * run_count;
        report.disk_bytes = 1e6;
        table_.add_tasks("REPORT", report);
    }

    const Json& plan_;
    const EstimateOptions& options_;
    bool has_panel_;
    TaskSize cohort_;
    study::CostModel model_;
    std::vector<TypedPositions> arrays_;
    CostTable table_;
};

}  // namespace

void estimate_costs(const EstimateOptions& options, Results& results) {
    if (options.round_count < 1)
        throw InputError(format_text("--rounds {} is less than 1", options.round_count),
                         "See --help.");
    const Json plan = read_json(options.plan);
    with_json_validation(options.plan, [&] {
        write_file(results.get_output_path(".costs.tsv"), StudyEstimator(plan, options).estimate());
    });
}

}  // namespace imputiq::prepare
