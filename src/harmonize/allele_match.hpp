#pragma once

#include <cstdint>
#include <optional>
#include <ranges>

#include "genome/alleles.hpp"
#include "genome/array_sites.hpp"

namespace imputiq::harmonize {

/// The relation between two records at one position, best first. Only SNPs are swapped or flipped,
/// and an A/T or C/G SNP is never classified as flipped.
enum class AlleleMatch : std::uint8_t { same, swapped, flipped, flipped_swapped, none };

AlleleMatch match_alleles(const Site& site, const Site& other);

constexpr bool is_swapped(AlleleMatch match) {
    return match == AlleleMatch::swapped || match == AlleleMatch::flipped_swapped;
}
constexpr bool is_flipped(AlleleMatch match) {
    return match == AlleleMatch::flipped || match == AlleleMatch::flipped_swapped;
}

struct SiteMatch {
    std::size_t index = 0;
    AlleleMatch alleles = AlleleMatch::none;

    explicit operator bool() const { return alleles != AlleleMatch::none; }
};

/// The best match for `site` among `records` (anything with a `.site`) at its position.
SiteMatch find_alleles(const Site& site, const std::ranges::random_access_range auto& records) {
    SiteMatch best;
    for (std::size_t index = 0; index < records.size(); ++index) {
        const Site& other = records[index].site;
        const AlleleMatch match = match_alleles(site, other);
        if (match < best.alleles || (match == AlleleMatch::same && other.alt == site.alt)) {
            best = {index, match};
        }
    }
    return best;
}

/// The index, below `array.size()`, of a probe that types `site`. A SNP's alleles match in any
/// order and on either strand; any other variant needs a probe with exactly its alleles.
std::optional<std::size_t> find_probe(const ArraySites& array, const Site& site);

inline bool has_probe(const ArraySites& array, const Site& site) {
    return find_probe(array, site).has_value();
}

}  // namespace imputiq::harmonize
