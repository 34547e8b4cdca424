#include "report/load/cohort_reader.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>
#include <set>
#include <span>
#include <utility>

#include "harmonize/allele_match.hpp"
#include "io/table/site_table.hpp"
#include "io/table/variants_table.hpp"
#include "util/error.hpp"
#include "util/parallel.hpp"

namespace imputiq::report {
namespace {

constexpr double block_cm = 1;

struct ExcludedSiteRow {
    Site site;
    AlleleCount truth;
    std::string reason;
};

RowQueue<ExcludedSiteRow> open_excluded(const std::string& path) {
    const SiteColumns columns{{"minor_count", "allele_count"}, 0, "reason"};
    return SiteTable(path, columns).read_rows<ExcludedSiteRow>([](SiteRow&& row) {
        return ExcludedSiteRow{std::move(row.site),
                               {to_count(row.numbers[0]), to_count(row.numbers[1])},
                               std::move(row.text)};
    });
}

/// An optional sorted table, read one chromosome at a time.
template <class Item>
class OptionalTableCursor {
public:
    OptionalTableCursor(const std::string& path, RowQueue<Item> (&open)(const std::string&)) {
        if (!path.empty()) rows_.emplace(open(path));
    }

    /// The `chromosome_key` of the next row; nullopt at the end of the table.
    std::optional<std::string> peek_chromosome() {
        return peek() != nullptr ? std::optional(get_chromosome_key(peek()->chrom)) : std::nullopt;
    }

    /// Returns the table's name for the chromosome, or "" if its next row is on another one.
    const std::string& start_chromosome(const std::string& key) {
        return chrom_ = peek_chromosome() == key ? peek()->chrom : "";
    }

    std::int64_t next_pos() { return has_rows() ? peek()->pos : no_position; }
    std::int64_t peek_position(std::size_t rows) {
        return has_rows() ? rows_->peek_position(rows) : no_position;
    }
    RowBatch<Item> take_through(std::int64_t pos) {
        return has_rows() ? rows_->take_through(pos) : RowBatch<Item>();
    }

private:
    const Site* peek() { return rows_ ? rows_->peek() : nullptr; }
    bool has_rows() { return peek() != nullptr && peek()->chrom == chrom_; }

    std::optional<RowQueue<Item>> rows_;
    std::string chrom_;
};

/// The two per-site tables of a run, or their rows in one interval.
template <template <class> class Rows>
struct RunRows {
    Rows<VariantScores> variants;
    Rows<ExcludedSiteRow> excluded;
};

std::int64_t find_first_position(auto& runs) {
    std::int64_t pos = no_position;
    for (auto& run : runs) pos = std::min({pos, run.variants.next_pos(), run.excluded.next_pos()});
    return pos;
}

/// The rows of all runs in one interval within a block.
struct ComparisonBatch {
    std::string locus;
    std::vector<std::string> chromosome_names;  ///< By run; empty unless a chromosome starts.
    std::vector<RunRows<RowBatch>> runs;
    bool closes_block = false;
    bool is_trailing_block = false;  ///< The short last block of several on a chromosome.
};

class ComparisonBatchReader {
public:
    ComparisonBatchReader(ComparisonGroup& comparison_group, const GeneticMap& map)
        : comparison_group_(comparison_group), map_(map) {
        runs_.reserve(comparison_group.runs.size());
        for (const ImputationRun* run : comparison_group.runs) {
            runs_.push_back(
                {{run->files.variants, open_variants}, {run->files.excluded, open_excluded}});
        }
    }

    std::optional<ComparisonBatch> read_batch() {
        ComparisonBatch batch;
        if (visited_chromosomes_.empty() || find_first_position(runs_) == no_position) {
            const std::optional<std::string> key = find_next_chromosome();
            if (!key) return std::nullopt;
            batch.chromosome_names = enter_chromosome(*key);
        }
        const std::size_t rows = std::max<std::size_t>(rows_per_batch / runs_.size(), 256);
        std::int64_t last = block_last_;
        for (auto& run : runs_)
            last = std::min(
                {last, run.variants.peek_position(rows), run.excluded.peek_position(rows)});
        for (auto& run : runs_)
            batch.runs.push_back(
                {run.variants.take_through(last), run.excluded.take_through(last)});
        batch.locus = chromosome_key_ + ":" + std::to_string(last);

        const std::int64_t pos = find_first_position(runs_);
        batch.closes_block = pos > block_last_;
        batch.is_trailing_block = pos == no_position && started_block_count_ > 1;
        if (batch.closes_block && pos != no_position) start_block(pos);
        return batch;
    }

private:
    std::optional<std::string> find_next_chromosome() {
        std::optional<std::string> first;
        for (auto& run : runs_) {
            for (const auto& key :
                 {run.variants.peek_chromosome(), run.excluded.peek_chromosome()}) {
                if (key && (!first || is_chromosome_before(*key, *first))) first = key;
            }
        }
        return first;
    }

    /// Returns each run's name for the chromosome. One with only excluded sites needs no genetic
    /// map.
    std::vector<std::string> enter_chromosome(const std::string& key) {
        comparison_group_.has_same_chromosome_order &=
            visited_chromosomes_.insert(chromosome_key_ = key).second;
        std::vector<std::string> names;
        bool is_scored = false;
        for (auto& run : runs_) {
            const std::string& excluded_name = run.excluded.start_chromosome(key);
            const std::string& name = run.variants.start_chromosome(key);
            names.push_back(name.empty() ? excluded_name : name);
            is_scored |= !name.empty();
        }
        if (is_scored && ++scored_chromosome_count_ > 1 && map_.has_unnamed_chromosome()) {
            throw InputError("--map names no chromosome, and the variants are on several",
                             "Give a map with a chromosome column.");
        }
        chromosome_map_ = is_scored ? &map_.get_chromosome(key) : &uniform_map_;
        started_block_count_ = 0;
        start_block(find_first_position(runs_));
        return names;
    }

    void start_block(std::int64_t first) {
        const double first_cm = chromosome_map_->interpolate_cm(first);
        const auto positions = std::views::iota(first, limits::max_position + 1);
        const auto block_end = std::ranges::partition_point(positions, [&](std::int64_t pos) {
            return chromosome_map_->interpolate_cm(pos) - first_cm < block_cm;
        });
        block_last_ = std::max(first, *block_end - 1);
        ++started_block_count_;
    }

    ComparisonGroup& comparison_group_;
    const GeneticMap& map_;
    ChromosomeMap uniform_map_;
    std::vector<RunRows<OptionalTableCursor>> runs_;
    std::set<std::string> visited_chromosomes_;
    std::size_t scored_chromosome_count_ = 0;
    std::string chromosome_key_;
    const ChromosomeMap* chromosome_map_ = nullptr;
    std::size_t started_block_count_ = 0;  ///< On this chromosome.
    std::int64_t block_last_ = 0;
};

/// `variants_by_run` holds each run's variants at one position that are polymorphic in the truth.
void add_shared(const std::vector<std::vector<VariantScores>>& variants_by_run,
                std::vector<BatchAccumulator>& accumulators) {
    for (const VariantScores& variant : variants_by_run.front()) {
        const auto has_variant = [&](const std::vector<VariantScores>& run_variants) {
            return static_cast<bool>(harmonize::find_alleles(variant.site, run_variants));
        };
        if (variant.maf_class() == MafClass::none ||
            !std::ranges::all_of(variants_by_run, has_variant))
            continue;
        for (const auto& [run_variants, accumulator] :
             std::views::zip(variants_by_run, accumulators)) {
            accumulator.block.shared[std::to_underlying(variant.maf_class())] +=
                AccuracySums::from_scores(
                    run_variants[harmonize::find_alleles(variant.site, run_variants).index]);
        }
    }
}

/// A truth record that failed FILTER has one row, and its imputed record has a second.
bool repeats_failed_record(const ExcludedSiteRow& row,
                           std::span<const ExcludedSiteRow> at_position) {
    return row.reason == "not_in_truth" &&
           std::ranges::any_of(at_position, [&](const ExcludedSiteRow& other) {
               return other.reason == "failed_filter" &&
                      static_cast<bool>(harmonize::find_alleles(row.site, std::span(&other, 1)));
           });
}

std::vector<BatchAccumulator> accumulate_batch(std::vector<RunRows<RowBatch>> runs, double min_iqs,
                                               std::vector<DensityGrids>& densities) {
    std::vector<BatchAccumulator> accumulators(runs.size());
    std::vector<std::vector<VariantScores>> variants_by_run(runs.size());
    for (std::int64_t pos = find_first_position(runs); pos != no_position;
         pos = find_first_position(runs)) {
        for (std::size_t run = 0; run < runs.size(); ++run) {
            variants_by_run[run].clear();
            for (VariantScores& scores : runs[run].variants.take_at(pos)) {
                accumulators[run].add_imputed(scores, min_iqs, densities[run]);
                if (runs.size() > 1 && scores.maf > 0 && !std::isnan(scores.r2))
                    variants_by_run[run].push_back(std::move(scores));
            }
            const std::span<ExcludedSiteRow> excluded = runs[run].excluded.take_at(pos);
            for (const ExcludedSiteRow& site : excluded) {
                if (!repeats_failed_record(site, excluded))
                    accumulators[run].add_excluded(pos, site.truth, site.reason);
            }
        }
        add_shared(variants_by_run, accumulators);
    }
    return accumulators;
}

}  // namespace

void scan_comparison_group(ComparisonGroup& comparison_group, const GeneticMap& map, double min_iqs,
                           const Results& results) {
    ComparisonBatchReader reader(comparison_group, map);
    // One per thread: too large to allocate per batch, and integer sums are order-independent.
    std::vector densities(get_thread_count(),
                          std::vector<DensityGrids>(comparison_group.runs.size()));
    map_in_order(
        [&] { return reader.read_batch(); },
        [&](ComparisonBatch& batch) {
            return accumulate_batch(std::move(batch.runs), min_iqs, densities[get_thread_index()]);
        },
        [&](const ComparisonBatch& batch, const std::vector<BatchAccumulator>& batch_accumulators) {
            for (std::size_t run = 0; run < batch_accumulators.size(); ++run) {
                RunAccumulator& accumulator = *comparison_group.runs[run]->accumulator;
                if (!batch.chromosome_names.empty())
                    accumulator.start_chromosome(batch.chromosome_names[run]);
                accumulator.add(batch_accumulators[run]);
                if (batch.closes_block) accumulator.close_block(batch.is_trailing_block);
            }
            results.progress(batch.locus);
        });
    for (const std::vector<DensityGrids>& thread_densities : densities) {
        for (std::size_t run = 0; run < thread_densities.size(); ++run)
            comparison_group.runs[run]->accumulator->densities += thread_densities[run];
    }
}

}  // namespace imputiq::report
