#include "apps/ld/ld_table.hpp"

#include <algorithm>
#include <utility>

#include "harmonize/allele_match.hpp"
#include "io/table/site_table.hpp"
#include "util/error.hpp"
#include "util/parallel.hpp"
#include "util/text.hpp"

namespace imputiq::ld {
namespace {

std::vector<ArrayFile> read_rounds(std::span<const std::string> paths, const Region& region) {
    std::vector<ArrayFile> rounds;
    for (const std::string& path : paths) rounds.push_back(read_array(path, region));
    return rounds;
}

/// One bit for each --typed file that has the site.
std::uint64_t get_typed_round_mask(std::span<const ArrayFile> typed, const Site& site) {
    std::uint64_t typed_rounds = 0;
    for (std::size_t round = 0; round < typed.size(); ++round) {
        if (harmonize::has_probe(typed[round].sites, site))
            typed_rounds |= std::uint64_t{1} << round;
    }
    return typed_rounds;
}

/// Formats the rows on all threads, and writes them in order.
void write_rows(std::span<const accuracy::TargetLd> targets, OutputFile& output) {
    constexpr std::size_t rows_per_task = 512;
    std::vector<std::string> chunks((targets.size() + rows_per_task - 1) / rows_per_task);
    parallel_for_ranges(targets.size(), rows_per_task, [&](std::size_t begin, std::size_t end) {
        std::string text;
        for (const accuracy::TargetLd& target : targets.subspan(begin, end - begin)) {
            append_site(text, target.site);
            text += '\t';
            if (target.best.r2 >= 0) {
                append_row(text, std::min(1.0, target.best.r2), target.best.pos);
            } else {
                append_row(text, "NA", "NA");
            }
        }
        chunks[begin / rows_per_task] = std::move(text);
    });
    for (const std::string& text : chunks) output.write(text);
}

}  // namespace

LdTable::LdTable(const LdSettings& settings, std::span<const std::string> typed_paths,
                 const VariantHeader& header, const std::string& output_path)
    : settings_(settings),
      region_(Region::parse(settings.region)),
      typed_path_(typed_paths.front()),
      typed_(read_rounds(typed_paths, region_.with_flanks(settings.window_bp))),
      output_(output_path, IndexKind::sites),
      window_(settings.window_bp),
      coverage_(typed_.front(), header) {
    output_.write("#chrom\tpos\tid\tref\talt\tmax_r2\ttag_pos\n");
}

void LdTable::add_records(std::vector<GenotypeRecord> records) {
    for (GenotypeRecord& record : records) {
        const std::uint64_t typed_rounds = get_typed_round_mask(typed_, record.site);
        coverage_.add(record.site, (typed_rounds & 1) != 0);
        has_tags_ |= typed_rounds != 0;
        const bool is_in_region = region_.contains(record.site.chrom, record.site.pos);
        const std::uint64_t masked_rounds =
            is_in_region ? ~typed_rounds & get_valid_bits(0, typed_.size()) : 0;
        if (masked_rounds == 0) ++role_counts_[is_in_region ? "typed" : "outside_region"];
        window_.add_site(std::move(record), typed_rounds, masked_rounds & -masked_rounds);
    }
    write_finished();
}

void LdTable::write_finished() {
    const auto targets = window_.take_finished();
    write_rows(targets, output_);
    const auto tagged_count =
        std::ranges::count_if(targets, [](auto& target) { return target.best.r2 >= 0; });
    const auto monomorphic_count =
        std::ranges::count_if(targets, &accuracy::TargetLd::is_monomorphic);
    role_counts_["tagged"] += tagged_count;
    role_counts_["monomorphic"] += monomorphic_count;
    role_counts_["untagged"] += std::ssize(targets) - tagged_count - monomorphic_count;
}

void LdTable::finish(bool is_part, Counts& counts) {
    window_.finish_chromosome();
    write_finished();
    add_counts(counts, role_counts_);
    // A region may have no array site; if it has any, the genotypes must contain one.
    const bool expects_tags =
        region_.is_whole_genome()
            ? !is_part
            : !typed_[0].sites.find_probes_in(region_.chrom, region_.first, region_.last).empty();
    if (!has_tags_ && expects_tags) {
        throw InputError(typed_path_ + ": none of its sites is in " + settings_.genotypes,
                         "Give the file that imputiq-mask made from these genotypes.");
    }
    coverage_.validate_if_testable(typed_path_, settings_.genotypes);
    output_.close();
}

}  // namespace imputiq::ld
