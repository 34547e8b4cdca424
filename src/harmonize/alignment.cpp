#include "harmonize/alignment.hpp"

#include <algorithm>
#include <array>

namespace imputiq::harmonize {
namespace {

SiteMatch find_in_panel(const Site& site, std::span<const GenotypeRecord> panel, bool swap_indels) {
    const SiteMatch match = find_alleles(site, panel);
    if (match || !swap_indels) return match;
    const auto swapped_record = std::ranges::find_if(panel, [&](const GenotypeRecord& other) {
        return other.site.ref == site.alt && other.site.alt == site.ref;
    });
    if (swapped_record == panel.end()) return match;
    return {static_cast<std::size_t>(swapped_record - panel.begin()), AlleleMatch::swapped};
}

AlignmentStatus to_alignment_status(AlleleMatch match) {
    if (is_flipped(match))
        return is_swapped(match) ? AlignmentStatus::flipped_and_swapped : AlignmentStatus::flipped;
    return is_swapped(match) ? AlignmentStatus::swapped : AlignmentStatus::same;
}

}  // namespace

std::string_view get_status_name(AlignmentStatus status) {
    constexpr std::array<std::string_view, 7> names{
        "same",         "swapped",         "flipped",         "flipped_and_swapped",
        "not_in_panel", "allele_conflict", "strand_ambiguous"};
    return names.at(static_cast<std::size_t>(status));
}

std::vector<Alignment> align_to_panel(std::span<GenotypeRecord> cohort,
                                      std::span<const GenotypeRecord> panel, AlignmentRules rules) {
    std::vector<Alignment> alignments;
    for (GenotypeRecord& record : cohort) {
        const SiteMatch match = find_in_panel(record.site, panel, rules.swap_indels);
        if (!match) {
            alignments.push_back({has_reference_conflict(record.site, panel)
                                      ? AlignmentStatus::allele_conflict
                                      : AlignmentStatus::not_in_panel});
            continue;
        }
        const Site& target = panel[match.index].site;
        // Records that were recoded already have the panel's alleles too.
        const bool is_assigned = std::ranges::any_of(cohort, [&](const GenotypeRecord& other) {
            return &other != &record && other.site.ref == target.ref &&
                   other.site.alt == target.alt;
        });
        if (is_assigned || (rules.drop_ambiguous && is_strand_ambiguous(target))) {
            alignments.push_back({is_assigned ? AlignmentStatus::allele_conflict
                                              : AlignmentStatus::strand_ambiguous});
            continue;
        }
        if (is_swapped(match.alleles)) record.calls.swap_alleles();
        record.site.ref = target.ref;
        record.site.alt = target.alt;
        alignments.push_back({to_alignment_status(match.alleles), match.index, match.alleles});
    }
    return alignments;
}

}  // namespace imputiq::harmonize
