#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "genome/array_sites.hpp"
#include "genome/genome_build.hpp"

namespace imputiq::harmonize {

/// Tests whether the genotypes' ID column can locate an array that is given as a list of IDs.
class IdCoverage {
public:
    /// Takes every site of the genotypes within the region, in order.
    void add_site(const Site& site);

    /// No value if `found_count` of the array's IDs are plausible for genotypes that span
    /// `span_bp`. Otherwise the reason.
    [[nodiscard]] std::optional<std::string> find_mismatch(const ArraySites& array,
                                                           std::int64_t matched_count,
                                                           std::int64_t span_bp,
                                                           const ContigLengths& lengths) const;

private:
    std::set<std::string> prefixes_;
    std::int64_t site_count_ = 0;
    std::int64_t named_site_count_ = 0;
    std::int64_t unnamed_run_length_ = 0;
    std::int64_t max_unnamed_run_length_ = 0;
    std::string max_unnamed_run_end_;
};

}  // namespace imputiq::harmonize
