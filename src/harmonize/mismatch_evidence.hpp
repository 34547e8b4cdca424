#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "genome/genome_build.hpp"
#include "genome/site.hpp"

namespace imputiq::harmonize {

/// The first sites of one input, retained to diagnose a mismatch with another.
class SiteSample {
public:
    void add(const Site& site) {
        if (sites_.size() < capacity) sites_.push_back(site);
    }
    [[nodiscard]] const std::vector<Site>& sites() const { return sites_; }

    std::string name;  ///< The file, for messages.
    ContigLengths contig_lengths;
    std::string declared_build;

private:
    static constexpr std::size_t capacity = 20'000;
    std::vector<Site> sites_;
};

/// Whether `shared_count` of `possible_count` sites are too few for files on one genome build.
constexpr bool is_overlap_low(std::int64_t shared_count, std::int64_t possible_count) {
    return shared_count == 0 || 10 * shared_count < possible_count;
}

/// Whether the headers name different builds, or many shared rsIDs are at different positions.
bool has_build_conflict(const SiteSample& left, const SiteSample& right);

/// The evidence for the cause of a mismatch: genome builds, different contig lengths, rsIDs at
/// different positions, an offset of one base. Each clause starts with "; ".
std::string describe_mismatch(const SiteSample& left, const SiteSample& right);

}  // namespace imputiq::harmonize
