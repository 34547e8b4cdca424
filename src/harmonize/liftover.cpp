#include "harmonize/liftover.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "genome/alleles.hpp"
#include "io/formats/array_builder.hpp"

namespace imputiq::harmonize {
namespace {

void reverse_complement(std::string& allele) {
    std::ranges::reverse(allele);
    std::ranges::transform(allele, allele.begin(), complement_base);
}

/// Adds the probe that is `site` at `source` in the source build. `block` contains `source`.
void add_lifted_site(Site site, const Interval& source, const ChainBlock& block,
                     ArrayBuilder& builder) {
    site.chrom = block.target_chrom;
    site.pos = block.lift_position(block.is_reverse ? source.last : source.first);
    std::int64_t end = site.ref.empty() ? site.pos + source.length() - 1 : 0;
    if (block.is_reverse && !site.ref.empty()) {
        reverse_complement(site.ref);
        reverse_complement(site.alt);
        // An indel's padding base is now on its right, and the base on its left is unknown.
        if (site.ref.back() == site.alt.back()) {
            for (std::string* allele : {&site.ref, &site.alt}) {
                allele->pop_back();
                allele->insert(0, 1, unknown_padding_base);
            }
            end = site.pos - 1;
            // A deletion's own bases show whether left-alignment can shift it by up to its length.
            site.pos = std::max<std::int64_t>(1, end - (std::ssize(site.ref) - 1));
        }
    }
    builder.add(std::move(site), end);
}

/// Adds the lifted `probe`, and returns its last block; null if it is skipped. A BED interval is
/// split at the gaps between blocks, while a variant's REF must lie in one block.
const ChainBlock* lift_probe(const Probe& probe, const ChromosomeChain& chromosome,
                             ArrayBuilder& builder) {
    const Site site = probe.to_site("");
    const Interval source{probe.pos, std::max(probe.end, probe.pos + std::ssize(site.ref) - 1)};
    std::vector<const ChainBlock*> blocks = chromosome.find_blocks(source);
    if (!site.ref.empty()) {
        std::erase_if(blocks, [&](const ChainBlock* block) {
            return block->source.intersect(source).length() < source.length();
        });
    }
    const auto skip = [&](const char* reason) {
        builder.skip(reason);
        return nullptr;
    };
    const auto overlap = [](const ChainBlock* left, const ChainBlock* right) {
        return !left->source.intersect(right->source).empty();
    };
    if (blocks.empty()) return skip("unmapped");
    if (std::ranges::adjacent_find(blocks, overlap) != blocks.end())
        return skip("ambiguous_mapping");
    std::erase_if(blocks,
                  [&](const ChainBlock* block) { return chromosome.moves_chromosome(*block); });
    if (blocks.empty()) return skip("moved_chromosome");
    for (const ChainBlock* block : blocks)
        add_lifted_site(site, block->source.intersect(source), *block, builder);
    return blocks.back();
}

/// Releases of one build differ in the mitochondrial sequence (hg19 and b37), so a chain between
/// two such sequences may not apply to the array or to the genotypes.
bool changes_mitochondrial_sequence(const Chain& chain) {
    return chain.source_lengths.contains("MT") && chain.target_lengths.contains("MT") &&
           chain.source_lengths.at("MT") != chain.target_lengths.at("MT");
}

}  // namespace

ChromosomeChain::ChromosomeChain(std::string key, std::vector<ChainBlock> blocks)
    : key_(std::move(key)), blocks_(std::move(blocks)) {
    std::ranges::stable_sort(blocks_, {},
                             [](const ChainBlock& block) { return block.source.first; });
    Counts aligned_bp;
    std::int64_t max_last = 0;
    for (const ChainBlock& block : blocks_) {
        max_last = std::max(max_last, block.source.last);
        max_lasts_.push_back(max_last);
        aligned_bp[block.target_chrom] += block.source.length();
    }
    if (!aligned_bp.empty())
        primary_target_ =
            std::ranges::max_element(aligned_bp, {}, &Counts::value_type::second)->first;
}

std::vector<const ChainBlock*> ChromosomeChain::find_blocks(const Interval& interval) const {
    std::vector<const ChainBlock*> overlapping;
    auto block = blocks_.begin() +
                 (std::ranges::lower_bound(max_lasts_, interval.first) - max_lasts_.begin());
    for (; block != blocks_.end() && block->source.first <= interval.last; ++block) {
        if (block->source.last >= interval.first) overlapping.push_back(&*block);
    }
    return overlapping;
}

Liftover::Liftover(Chain chain) : chain_(std::move(chain)) {
    for (auto& [key, blocks] : std::exchange(chain_.blocks, {})) {
        keys_.insert(key);
        chromosomes_.try_emplace(key, key, std::move(blocks));
    }
}

const ChromosomeChain* Liftover::find_chromosome(std::string_view name) const {
    const auto matches = find_matching_chromosomes(get_chromosome_key(name), keys_);
    return matches.empty() ? nullptr : &chromosomes_.at(matches.front());
}

LiftedArray Liftover::lift_array(const ArrayFile& source, const Region& region) const {
    ArrayBuilder builder(region);
    LiftedArray lifted{.strand_counts = {{"forward_strand", 0}, {"reverse_strand", 0}}};
    for (const std::string& key : source.sites.get_chromosome_keys()) {
        const ChromosomeChain* chromosome = find_chromosome(key);
        for (const Probe& probe : source.sites.get_probes(key)) {
            if (chromosome == nullptr) {
                builder.skip("unmapped");
            } else if (chromosome->key() == "MT" && changes_mitochondrial_sequence(chain_)) {
                builder.skip("ambiguous_mapping");
            } else {
                ++lifted.attempted_count;
                if (const ChainBlock* block = lift_probe(probe, *chromosome, builder))
                    ++lifted.strand_counts[block->is_reverse ? "reverse_strand" : "forward_strand"];
            }
        }
    }
    lifted.array = builder.finish();
    lifted.array.format = source.format;
    lifted.array.contig_lengths = chain_.target_lengths;
    lifted.array.contig_lengths.erase("MT");
    add_counts(lifted.array.skipped, source.skipped);
    for (const char* reason : {"unmapped", "ambiguous_mapping", "moved_chromosome"})
        lifted.array.skipped.emplace(reason, 0);
    return lifted;
}

}  // namespace imputiq::harmonize
