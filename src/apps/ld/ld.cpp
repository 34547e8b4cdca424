#include "apps/ld/ld.hpp"

#include <nlohmann/json.hpp>

#include <deque>
#include <ranges>
#include <utility>

#include "apps/ld/ld_table.hpp"
#include "cli/named_paths.hpp"
#include "io/results/cohort_selection.hpp"
#include "io/results/concatenation.hpp"
#include "util/error.hpp"
#include "util/format.hpp"
#include "util/parallel.hpp"

namespace imputiq::ld {
namespace {

constexpr std::size_t max_round_count = 64;

void check_usage(const LdSettings& settings) {
    if (settings.genotypes.empty() || settings.typed.empty() == settings.arrays.empty()) {
        throw InputError("--genotypes is required, with either --typed or --array", "See --help.");
    }
    if (settings.window_bp < 0 || settings.window_bp > limits::max_position) {
        throw InputError(format_text("--window-bp is out of range: {} is not between 0 and {}",
                                     settings.window_bp, limits::max_position),
                         "Give a distance in bases, such as 1000000.");
    }
    if (settings.typed.size() > max_round_count) {
        throw InputError(format_text("--typed is given {} times, more than the limit of {}",
                                     settings.typed.size(), max_round_count),
                         "Use fewer rounds.");
    }
}

}  // namespace

void run_ld(const LdSettings& settings, Results& results) {
    results.summary()["ld_definition"] =
        "squared correlation of genotype counts over samples called at both sites";
    if (!settings.parts.empty())
        return concatenate_files(settings.parts, ".ld.tsv.gz", IndexKind::sites, results);
    check_usage(settings);
    const std::vector<NamedPath> arrays = parse_named_paths("--array", settings.arrays);

    Counts& sites = results.counts("sites");
    const Region flanked_region = Region::parse(settings.region).with_flanks(settings.window_bp);
    GenotypeReader reader(settings.genotypes,
                          {.sites = {.region = flanked_region, .skipped = &sites},
                           .pass_only = settings.pass_only,
                           .call_counts = &results.counts("calls")});
    select_cohort(reader, settings.samples, results);
    std::deque<LdTable> tables;
    if (arrays.empty()) {
        tables.emplace_back(settings, settings.typed, reader.header(),
                            results.get_output_path(".ld.tsv.gz"));
    }
    for (const auto& [name, path] : arrays) {
        tables.emplace_back(settings, std::span(&path, 1), reader.header(),
                            results.get_output_path("." + name + ".ld.tsv.gz"));
    }

    const auto add_batch = [&](std::vector<GenotypeRecord>& batch) {
        results.progress(batch.back().site.format_locus());
        for (LdTable& table : tables | std::views::drop(1)) table.add_records(batch);
        tables.front().add_records(std::exchange(batch, {}));
    };
    process_batches<std::vector<GenotypeRecord>>([&](auto& batch) { return reader.next(batch); },
                                                 add_batch);
    if (arrays.empty()) tables.front().finish(false, sites);
    for (const auto& [array, table] : std::views::zip(arrays, tables))
        table.finish(true, results.counts("sites." + array.name));
}

}  // namespace imputiq::ld
