#pragma once

#include <algorithm>
#include <cstdint>
#include <ranges>
#include <span>
#include <string_view>
#include <vector>

#include "genome/genotypes.hpp"
#include "harmonize/allele_match.hpp"

namespace imputiq::harmonize {

/// The result of aligning a cohort variant to the panel. Up to `flipped_and_swapped` it is shared.
enum class AlignmentStatus : std::uint8_t {
    same,
    swapped,
    flipped,
    flipped_and_swapped,
    not_in_panel,
    allele_conflict,
    strand_ambiguous
};

std::string_view get_status_name(AlignmentStatus status);
constexpr bool is_shared(AlignmentStatus status) {
    return status <= AlignmentStatus::flipped_and_swapped;
}

/// A variant that the panel lacks stays in the truth, where it counts as not imputable.
constexpr bool is_retained(AlignmentStatus status) {
    return status <= AlignmentStatus::not_in_panel;
}

/// For a `site` that matches none of `records` (anything with a `.site`) at its position. A
/// different ALT is a different variant, but a different REF base is an error in one file.
bool has_reference_conflict(const Site& site, const std::ranges::input_range auto& records) {
    return site.is_snp() && std::ranges::any_of(records, [&](const auto& other) {
               return other.site.is_snp() && other.site.ref != site.ref;
           });
}

struct AlignmentRules {
    bool swap_indels = false;     ///< REF is provisional, as in PLINK files.
    bool drop_ambiguous = false;  ///< StrandEvidence found a conflict.
};

struct Alignment {
    AlignmentStatus status = AlignmentStatus::not_in_panel;
    std::size_t panel_index = 0;
    AlleleMatch alleles = AlleleMatch::none;
};

/// Recodes the cohort's records at one position to the alleles of the panel's, and returns the
/// alignment of each. No two records are assigned the same panel variant.
std::vector<Alignment> align_to_panel(std::span<GenotypeRecord> cohort,
                                      std::span<const GenotypeRecord> panel, AlignmentRules rules);

}  // namespace imputiq::harmonize
