#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "accuracy/ld/target.hpp"

namespace imputiq::accuracy {

/// The result for one target. `best.r2` is negative if it is monomorphic or has no tag.
struct TargetLd {
    Site site;
    BestTag best;
    bool is_monomorphic = false;
};

/// Finds each target's best tag within `window_bp`, on one chromosome at a time. Memory is
/// proportional to the window, not to the chromosome.
class LdWindow {
public:
    explicit LdWindow(std::int64_t window_bp) : window_bp_(window_bp) {}

    /// Takes sites in sorted order. The site is a tag in each round of the bit mask `tag_rounds`,
    /// and a target if `target_round` is not 0: the bit of the round whose tags it may use.
    void add_site(GenotypeRecord record, std::uint64_t tag_rounds, std::uint64_t target_round);

    /// Completes the targets that are still pending. Call it after the last site.
    void finish_chromosome();

    /// Removes and returns the results that no later site can change, in input order.
    std::vector<TargetLd> take_finished();

private:
    void store_new_tags();
    void finish_targets_before(std::int64_t pos);
    void search_targets(std::size_t begin, std::span<TargetLd> results);

    std::int64_t window_bp_;
    std::string chrom_;
    std::int64_t pos_ = 0;
    std::vector<TagBlock::TagSite> new_tags_;
    std::vector<Genotypes> new_calls_;
    std::deque<TagBlock> blocks_;
    std::deque<LdTarget> targets_;
    std::size_t compacted_count_ = 0;
    std::vector<TargetLd> finished_;
};

}  // namespace imputiq::accuracy
