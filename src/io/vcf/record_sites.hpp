#pragma once

#include <boost/container/small_vector.hpp>

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/stream/site_stream.hpp"
#include "util/error.hpp"

namespace imputiq {

/// Whether a FILTER value marks a failure. Minimac3 flags typed sites in that column, and
/// DeepVariant its homozygous-reference calls.
inline bool is_filter_failure(std::string_view name) {
    constexpr std::array<std::string_view, 6> passing_filters{
        "PASS", ".", "0", "GENOTYPED", "GENOTYPED_ONLY", "RefCall"};
    return !std::ranges::contains(passing_filters, name);
}

/// The site columns of one record of any format, before its ALT alleles are split.
struct RecordSites {
    std::string_view chrom;
    std::int64_t pos = 0;
    std::string_view id;
    std::string_view ref;
    boost::container::small_vector<std::string_view, 2> alts;
    bool passes_filter = true;

    [[nodiscard]] std::string locus() const {
        return std::string(chrom) + ":" + std::to_string(pos);
    }

    [[nodiscard]] Site site(std::string_view alt) const {
        return {std::string(chrom), pos, std::string(id), std::string(ref), std::string(alt)};
    }

    /// The number of alleles that GT can index.
    [[nodiscard]] std::size_t allele_count() const {
        return alts[0] == std::string_view(".") ? 1 : alts.size() + 1;
    }

    void add_alt(std::string_view alt) {
        if (alts.size() + 1 == limits::max_alleles) {
            throw InputError(
                locus() + ": more alleles than the limit of " + std::to_string(limits::max_alleles),
                "Drop such records (bcftools view --max-alleles).");
        }
        alts.push_back(alt);
    }
};

/// Appends one item to `output` for each ALT. Unless all are skipped, `decode(items)` fills in
/// their data; its errors are prefixed with the record's locus.
template <class Record>
void split_record(const RecordSites& sites, const SiteFilter& filter,
                  std::vector<DecodedRecord<Record>>& output, auto&& decode) {
    if (sites.pos > limits::max_position) {
        throw InputError(sites.locus() + ": the position is past the limit of " +
                             std::to_string(limits::max_position),
                         "Check that column.");
    }
    bool has_selected_allele = false;
    for (const std::string_view alt : sites.alts) {
        DecodedRecord<Record>& item = output.emplace_back();
        item.record.site = sites.site(alt);
        item.original_pos = sites.pos;
        item.skip = filter.classify_site(item.record.site);
        has_selected_allele |= item.skip == SkipReason::none;
    }
    try {
        if (has_selected_allele) decode(std::span(output).last(sites.alts.size()));
    } catch (const InputError& error) {
        throw error.with_location(sites.locus());
    }
}

}  // namespace imputiq
