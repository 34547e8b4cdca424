#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "genome/site.hpp"
#include "harmonize/mismatch_evidence.hpp"

namespace imputiq::harmonize {

/// Tests whether two site lists are in one coordinate system, overall and along each chromosome.
/// The null is the number of shared positions after shifting one list by 2 to 63 bp, which
/// accounts for local site density. Memory is logarithmic in the number of sites.
class SiteOverlap {
public:
    struct OverlapWindow {
        Interval span;
        std::int64_t possible = 0;   ///< The smaller list's positions, summed over short bins.
        std::int64_t length_bp = 0;  ///< Of those bins.
        std::int64_t shared = 0;
        std::int64_t control_pairs = 0;
        std::int64_t allele_comparisons = 0;
        std::int64_t allele_conflicts = 0;

        void merge(const OverlapWindow& other);
        [[nodiscard]] double compute_chance_matches() const;
        [[nodiscard]] bool has_allele_mismatch() const;
    };

    struct ChromosomeOverlap {
        std::string name;
        std::array<std::int64_t, 2> position_counts{};
        std::vector<OverlapWindow> windows;
    };

    /// All that the test retains of the sites.
    struct Statistics {
        std::vector<ChromosomeOverlap> chromosomes;
        std::array<std::int64_t, 2> adjacent_pairs{};
        std::vector<Site> left_sites;
        std::vector<Site> right_sites;
    };

    /// Call these for every site of both lists, merged in position order. `chrom` is one name
    /// for both lists. A site with an empty `ref` has no alleles.
    void add_left(std::string_view chrom, const Site& site) { add_site(0, chrom, site); }
    void add_right(std::string_view chrom, const Site& site) { add_site(1, chrom, site); }

    [[nodiscard]] Statistics get_statistics() const;

    /// Instead of add_left and add_right: adds chromosomes that another object has seen.
    void add_statistics(const Statistics& statistics);

    /// The most positions that the lists could share.
    [[nodiscard]] std::int64_t count_possible_matches() const;

    /// No value if the lists match. Otherwise the evidence, as clauses that start with "; ".
    [[nodiscard]] std::optional<std::string> find_mismatch() const;

    /// The caller sets their `name`, `contig_lengths` and `declared_build`.
    SiteSample left;
    SiteSample right;

private:
    void add_site(std::size_t side, std::string_view chrom, const Site& site);
    void finish_position();
    void finish_bin();
    [[nodiscard]] SiteOverlap make_finished_copy() const;
    [[nodiscard]] std::optional<std::string> find_global_mismatch(const OverlapWindow& total) const;
    [[nodiscard]] static std::optional<std::string> find_local_mismatch(
        const ChromosomeOverlap& chromosome, const OverlapWindow& total);

    std::vector<ChromosomeOverlap> chromosomes_;
    std::array<std::int64_t, 2> adjacent_pairs_{};  ///< By the side that is 1 bp higher.
    OverlapWindow bin_;
    std::array<std::int64_t, 2> bin_position_counts_{};
    std::int64_t position_ = 0;
    std::array<std::uint64_t, 2> occupancy_{};  ///< Bit d: the side has a site at `position_ - d`.
    std::array<unsigned, 2> snp_classes_{};
};

}  // namespace imputiq::harmonize
