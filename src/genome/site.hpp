#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "genome/interval.hpp"

namespace imputiq {

/// The sentinel that `next_pos` returns at the end of input; greater than every position.
inline constexpr std::int64_t no_position = INT64_MAX;

/// One biallelic variant. `alt` is "." where the file lists no alternative allele.
struct Site {
    std::string chrom;
    std::int64_t pos = 0;
    std::string id;
    std::string ref;
    std::string alt;

    [[nodiscard]] bool is_snp() const { return ref.size() == 1 && alt.size() == 1; }
    [[nodiscard]] bool has_rsid() const;

    /// "chrom:pos", for messages.
    [[nodiscard]] std::string format_locus() const;

    bool operator==(const Site&) const = default;
};

/// The canonical chromosome name: no "chr" prefix, upper case, and MT for M.
std::string get_chromosome_key(std::string_view name);

/// Whether `name` is a standard chromosome name (a number below 100, X, Y, XY, MT), not a variant
/// ID.
bool is_standard_chromosome(std::string_view name);

/// The keys in `available` that denote chromosome `key`, best first. PLINK's codes (23 = X, 24 = Y,
/// 25 = XY, 26 = MT) apply only if `available` can be human and lacks `key` itself.
std::vector<std::string> find_matching_chromosomes(const std::string& key,
                                                   const std::set<std::string>& available);

/// Numbered chromosomes in numeric order, then the rest alphabetically.
bool is_chromosome_before(std::string_view left, std::string_view right);

/// An interval of a named chromosome. With an empty `chrom` it is the whole genome.
struct Region : Interval {
    Region() : Interval{0, limits::max_position} {}
    Region(std::string key, const Interval& interval) : Interval(interval), chrom(std::move(key)) {}

    std::string chrom;  ///< From get_chromosome_key.

    /// Parses "", "20", "20:1000-2000" or "20:1,000-".
    static Region parse(std::string_view text);

    [[nodiscard]] bool is_whole_genome() const { return chrom.empty(); }
    [[nodiscard]] bool covers_chromosome(std::string_view name) const;
    using Interval::contains;
    [[nodiscard]] bool contains(std::string_view name, std::int64_t pos) const {
        return contains(pos) && covers_chromosome(name);
    }
    [[nodiscard]] Region with_flanks(std::int64_t flank_bp) const;
};

/// "chrom:first-last".
std::string format_region(std::string_view chrom, const Interval& interval);

}  // namespace imputiq
