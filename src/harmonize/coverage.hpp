#pragma once

#include <string>
#include <vector>

#include "harmonize/id_coverage.hpp"
#include "harmonize/site_overlap.hpp"
#include "io/formats/array_file.hpp"
#include "io/vcf/variant_header.hpp"
#include "util/counts.hpp"

namespace imputiq::harmonize {

/// Counts the array sites that the genotypes contain, over the intervals that they span.
class ArrayCoverage {
public:
    ArrayCoverage(const ArrayFile& array, const VariantHeader& genotypes_header);

    /// Takes every site of the genotypes within the region, in order.
    void add(const Site& site, bool is_on_array);

    /// Each array site as found, absent_from_genotypes, or beyond_genotypes (past their ends, or
    /// on another chromosome).
    [[nodiscard]] Counts count_array_sites() const;

    [[nodiscard]] std::int64_t compute_span_bp() const;

    /// Throws on evidence that the two files differ in genome build. Call it after the last `add`.
    void validate(const std::string& array_path, const std::string& genotypes_path);

    /// The same for a list of typed sites, which may validly have few or none in the genotypes.
    void validate_if_testable(const std::string& array_path, const std::string& genotypes_path);

private:
    void add_probes_through(std::int64_t pos);
    void validate_ids(std::int64_t matched_count) const;
    [[nodiscard]] std::string describe_disjoint_array();

    const ArraySites* array_;
    std::vector<bool> is_matched_;
    std::vector<Region> spans_;
    std::vector<const Probe*> pending_probes_;  ///< Of this chromosome, by descending position.
    std::int64_t range_count_ = 0;              ///< Probes that are BED intervals, not sites.
    SiteOverlap overlap_;                       ///< The array is on the left.
    IdCoverage id_coverage_;
};

}  // namespace imputiq::harmonize
