#include "harmonize/mismatch_evidence.hpp"

#include <algorithm>
#include <unordered_map>

#include "util/text.hpp"

namespace imputiq::harmonize {
namespace {

using LocusList = std::vector<std::pair<std::uint64_t, std::int64_t>>;

LocusList collect_loci(const SiteSample& sample) {
    LocusList positions;
    for (const Site& site : sample.sites()) {
        positions.emplace_back(std::hash<std::string>()(get_chromosome_key(site.chrom)), site.pos);
    }
    std::ranges::sort(positions);
    return positions;
}

std::string describe_shift(const SiteSample& left_sample, const SiteSample& right_sample) {
    const LocusList left = collect_loci(left_sample);
    const LocusList right = collect_loci(right_sample);
    const auto count_shared = [&](std::int64_t shift) {
        return std::ranges::count_if(left, [&](const auto& locus) {
            return std::ranges::binary_search(right, std::pair(locus.first, locus.second + shift));
        });
    };
    const std::int64_t shifted_count = std::max(count_shared(1), count_shared(-1));
    const std::int64_t possible_count = std::min(std::ssize(left), std::ssize(right));
    if (shifted_count <= 2 * count_shared(0) || is_overlap_low(shifted_count, possible_count))
        return "";
    return "; " + std::to_string(shifted_count) +
           " sites match after a shift of 1, as if one file counted from 0";
}

struct RsidComparison {
    std::int64_t shared_count = 0;
    std::int64_t moved_count = 0;
    std::string evidence;
};

RsidComparison compare_rsids(const SiteSample& left, const SiteSample& right) {
    std::unordered_map<std::string, const Site*> by_id;
    for (const Site& site : left.sites()) {
        if (site.has_rsid()) by_id.emplace(site.id, &site);
    }
    RsidComparison comparison;
    for (const Site& site : right.sites()) {
        const auto iterator = by_id.find(site.id);
        // The position of an indel depends on its representation.
        if (iterator == by_id.end() || site.ref.size() > 1 || site.alt.size() > 1) continue;
        ++comparison.shared_count;
        if (iterator->second->pos == site.pos || comparison.moved_count++ > 0) continue;
        comparison.evidence = "; " + site.id + " is at " + iterator->second->format_locus() +
                              " in one and " + site.format_locus() + " in the other";
    }
    return comparison;
}

std::string describe_build(const SiteSample& sample, const std::string& default_name) {
    const std::string build(identify_build(sample.contig_lengths, sample.declared_build));
    if (build.empty() && sample.declared_build.empty()) return "";
    return "; the header of " + (sample.name.empty() ? default_name : sample.name) + " indicates " +
           (build.empty() ? quote(sample.declared_build) : build);
}

std::string describe_length_conflict(const ContigLengths& left, const ContigLengths& right) {
    for (const auto& [key, length] : left) {
        const auto other = right.find(key);
        if (other != right.end() && other->second != length) {
            return "; chromosome " + key + " is " + std::to_string(length) +
                   " bases long in one and " + std::to_string(other->second) + " in the other";
        }
    }
    return "";
}

std::string describe_first_sites(const SiteSample& left, const SiteSample& right) {
    if (left.sites().empty() || right.sites().empty()) return "";
    return "; one starts at " + left.sites().front().format_locus() + " and the other at " +
           right.sites().front().format_locus();
}

}  // namespace

bool has_build_conflict(const SiteSample& left, const SiteSample& right) {
    const auto left_build = identify_build(left.contig_lengths, left.declared_build);
    const auto right_build = identify_build(right.contig_lengths, right.declared_build);
    if (!left_build.empty() && !right_build.empty() && left_build != right_build) return true;
    const RsidComparison rsids = compare_rsids(left, right);
    return rsids.moved_count >= 10 && 4 * rsids.moved_count > rsids.shared_count;
}

std::string describe_mismatch(const SiteSample& left, const SiteSample& right) {
    const std::string evidence =
        describe_length_conflict(left.contig_lengths, right.contig_lengths) +
        compare_rsids(left, right).evidence + describe_shift(left, right);
    return describe_build(left, "the first file") + describe_build(right, "the second file") +
           (evidence.empty() ? describe_first_sites(left, right) : evidence);
}

}  // namespace imputiq::harmonize
