#include "haplotype/mosaic_states.hpp"

#include <algorithm>

namespace imputiq::haplotype {

void MosaicStates::select(const PbwtIndex& index, std::span<const Diplotype> queries,
                          HaplotypeRange excluded, std::size_t max_state_count) {
    const HaplotypeMatrix& matrix = index.haplotypes();
    candidate_count_ = matrix.haplotype_count() - excluded.count;
    state_count_ = std::min(max_state_count, candidate_count_);
    vector_count_ = (state_count_ + lane_count - 1) / lane_count;
    haplotypes_.resize(matrix.block_count() * state_count_);
    haplotype_slots_.resize(matrix.haplotype_count(), no_haplotype);
    const auto slot_count = static_cast<std::uint32_t>(state_count_ + 1);
    slots_.resize(slot_count);
    for (std::uint32_t slot = 0; slot < slot_count; ++slot) {
        slots_[slot] = {.older = (slot + slot_count - 1) % slot_count,
                        .newer = (slot + 1) % slot_count};
    }

    // More neighbors would displace each other before their matches end.
    const std::size_t depth = std::max<std::size_t>(1, state_count_ / 64);
    // In a large panel many haplotypes tie for the longest match, and their allele frequency is the
    // best prediction. So the search goes deeper for as long as it meets few new haplotypes.
    const bool is_large_panel = state_count_ >= 256 && candidate_count_ >= 3072;
    const std::size_t max_depth = is_large_panel ? state_count_ / 8 : depth;
    const std::size_t column_count = state_count_ < candidate_count_ ? index.column_count() : 0;
    find_ranks(index, queries, column_count);
    for (std::size_t column = 0; column < column_count; ++column) {
        const std::size_t ahead = std::min(column + prefetch_columns, column_count - 1);
        for (const std::uint32_t rank : ranks_[ahead])
            __builtin_prefetch(index.get_order(ahead).data() + rank);
        const auto& ranks = ranks_[column];
        for (std::size_t query = 0; query < ranks.size(); ++query) {
            if (query >= 2 && (ranks[query] == ranks[0] || ranks[query] == ranks[1])) continue;
            std::size_t new_count = 0;
            const auto is_in_range = [&](std::size_t distance) {
                if (query >= 2) return distance == 0;
                return distance < depth || (distance < max_depth && new_count < depth);
            };
            for_each_neighbor(index.get_order(column), ranks[query], excluded, is_in_range,
                              [&](std::uint32_t haplotype, std::size_t) {
                                  if (haplotype_slots_[haplotype] == no_haplotype) ++new_count;
                                  add_neighbor(haplotype, column);
                              });
        }
    }
    fill_unused_states(excluded);
    for (std::size_t state = 0; state < state_count_; ++state) {
        end_segment(state, matrix.block_count());
    }

    alleles_.assign(matrix.block_count() * vector_count_, Words{});
    for (std::size_t block = 0; block < matrix.block_count(); ++block) {
        const auto row = matrix.row(block);
        const auto haplotypes = get_haplotypes(block);
        Words* alleles = &alleles_[block * vector_count_];
        for (std::size_t state = 0; state < state_count_; ++state) {
            alleles[state / lane_count][state % lane_count] = row[haplotypes[state]];
        }
    }
}

void MosaicStates::find_ranks(const PbwtIndex& index, std::span<const Diplotype> queries,
                              std::size_t column_count) {
    const auto get_alleles = [&](std::size_t column) {
        const auto& first = queries.front()[column / PbwtIndex::block_columns].alleles;
        const auto& last = queries.back()[column / PbwtIndex::block_columns].alleles;
        return std::array{first[0], first[1], last[0], last[1]};
    };
    ranks_.resize(column_count);
    std::array<std::uint32_t, 4> ranks{};
    for (std::size_t column = 0; column < column_count; ++column) {
        const std::size_t ahead = std::min(column + prefetch_columns, column_count - 1);
        for (const Block alleles : get_alleles(ahead))
            __builtin_prefetch(index.get_bucket(ahead, alleles));
        const auto alleles = get_alleles(column);
#pragma GCC unroll 4
        for (std::size_t query = 0; query < ranks.size(); ++query)
            ranks[query] = index.advance_rank(column, ranks[query], alleles[query]);
        ranks_[column] = ranks;
    }
}

void MosaicStates::add_neighbor(std::uint32_t haplotype, std::size_t column) {
    const auto sentinel = static_cast<std::uint32_t>(state_count_);
    std::uint32_t state = haplotype_slots_[haplotype];
    if (state == no_haplotype) {
        state = slots_[sentinel].newer;
        if (slots_[state].haplotype != no_haplotype) {
            // A haplotype becomes a neighbor only well after its match has begun, so most of the
            // gap goes to the new one.
            const std::size_t earliest = slots_[state].last_column / PbwtIndex::block_columns + 1;
            const std::size_t latest = column / PbwtIndex::block_columns;
            if (latest <= earliest) return;
            end_segment(state, earliest + (latest - earliest) / 3);
        }
        slots_[state].haplotype = haplotype;
        haplotype_slots_[haplotype] = state;
    }
    Slot& slot = slots_[state];
    slot.last_column = static_cast<std::uint32_t>(column);
    slots_[slot.older].newer = slot.newer;
    slots_[slot.newer].older = slot.older;
    slot.older = slots_[sentinel].older;
    slot.newer = sentinel;
    slots_[slot.older].newer = state;
    slots_[sentinel].older = state;
}

void MosaicStates::end_segment(std::size_t state, std::size_t end_block) {
    Slot& slot = slots_[state];
    for (; slot.first_block < end_block; ++slot.first_block) {
        haplotypes_[slot.first_block * state_count_ + state] = slot.haplotype;
    }
    haplotype_slots_[slot.haplotype] = no_haplotype;
}

/// Takes haplotypes at even intervals, as a panel is often sorted by population.
void MosaicStates::fill_unused_states(HaplotypeRange excluded) {
    const std::size_t haplotype_count = haplotype_slots_.size();
    for (std::uint32_t state = 0; state < state_count_; ++state) {
        if (slots_[state].haplotype != no_haplotype) continue;
        auto haplotype = static_cast<std::uint32_t>(state * haplotype_count / state_count_);
        while (excluded.contains(haplotype) || haplotype_slots_[haplotype] != no_haplotype) {
            haplotype = static_cast<std::uint32_t>((haplotype + 1) % haplotype_count);
        }
        slots_[state].haplotype = haplotype;
        haplotype_slots_[haplotype] = state;
    }
}

}  // namespace imputiq::haplotype
