#pragma once

#include <span>
#include <string>
#include <vector>

#include "accuracy/ld/window.hpp"
#include "apps/ld/ld.hpp"
#include "harmonize/coverage.hpp"
#include "io/stream/output_file.hpp"

namespace imputiq::ld {

/// The LD table of one array, which is written as the sites pass.
class LdTable {
public:
    /// `typed_paths` has a file for each round. `settings` must outlive the object.
    LdTable(const LdSettings& settings, std::span<const std::string> typed_paths,
            const VariantHeader& header, const std::string& output_path);
    LdTable(const LdTable&) = delete;
    LdTable& operator=(const LdTable&) = delete;
    ~LdTable() = default;

    void add_records(std::vector<GenotypeRecord> records);

    /// Closes the table, and adds the number of sites in each role to `counts`. Without
    /// `is_part`, the array must have a site in the genotypes.
    void finish(bool is_part, Counts& counts);

private:
    void write_finished();

    const LdSettings& settings_;
    Region region_;
    std::string typed_path_;
    std::vector<ArrayFile> typed_;
    OutputFile output_;
    accuracy::LdWindow window_;
    harmonize::ArrayCoverage coverage_;
    Counts role_counts_{{"typed", 0}, {"untagged", 0}, {"monomorphic", 0}, {"tagged", 0}};
    bool has_tags_ = false;
};

}  // namespace imputiq::ld
