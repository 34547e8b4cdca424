#include "ancestry/phasing/donor_slots.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace imputiq::ancestry {
namespace {

constexpr std::size_t max_panel_slots = 512;

}  // namespace

copying::DonorSlots assign_donor_slots(const copying::Donors& donors, std::size_t ancestry) {
    const std::size_t panel_start = donors.panel_starts[ancestry];
    const std::size_t panel_size = donors.panel_starts[ancestry + 1] - panel_start;
    const std::size_t panel_slot_count = std::min(panel_size, max_panel_slots);
    std::size_t min_slot_count = 1;
    for (const copying::DonorWindow& window : donors.windows)
        min_slot_count =
            std::max(min_slot_count, panel_slot_count + window.get_cohort_donors(ancestry).size());
    copying::DonorSlots slots(min_slot_count, donors.windows.size());
    const std::size_t slot_count = slots.vector_count * lane_count;

    // Each cohort haplotype's slot in the previous window, and in the current one.
    std::vector<std::size_t> previous_slots(donors.cohort_groups.size() * copying::group_haplotypes,
                                            slot_count);
    std::vector<std::size_t> current_slots(previous_slots.size());
    for (std::size_t w = 0; w < donors.windows.size(); ++w) {
        const copying::DonorWindow& window = donors.windows[w];
        Words* const patterns = &slots.patterns[w * slots.vector_count];
        Words* const owners = &slots.owners[w * slots.vector_count];
        const auto fill_slot = [&](std::size_t slot, std::uint16_t pattern, std::size_t owner) {
            patterns[slot / lane_count][slot % lane_count] = window.patterns[pattern];
            owners[slot / lane_count][slot % lane_count] = static_cast<std::uint32_t>(owner);
        };
        const auto is_free = [&](std::size_t slot) {
            return owners[slot / lane_count][slot % lane_count] == copying::DonorSlots::no_owner;
        };
        for (std::size_t slot = 0; slot < panel_slot_count; ++slot) {
            const std::size_t index = panel_start + slot * panel_size / panel_slot_count;
            fill_slot(slot, window.panel[index], donors.panel_samples[index]);
        }
        std::ranges::fill(current_slots, slot_count);
        std::size_t free_slot = panel_slot_count;
        for (const bool is_entering : {false, true}) {
            for (const auto [donor_index, pattern] : window.get_cohort_donors(ancestry)) {
                if ((previous_slots[donor_index] == slot_count) != is_entering) continue;
                while (is_entering && !is_free(free_slot)) ++free_slot;
                current_slots[donor_index] = is_entering ? free_slot : previous_slots[donor_index];
                fill_slot(current_slots[donor_index], pattern,
                          donors.cohort_groups[donor_index / copying::group_haplotypes] +
                              donor_index / 2 % lane_count);
            }
        }
        std::swap(previous_slots, current_slots);
    }
    return slots;
}

}  // namespace imputiq::ancestry
