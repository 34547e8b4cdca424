#pragma once

#include <optional>
#include <string>

#include "io/vcf/genotype_reader.hpp"
#include "io/vcf/genotype_writer.hpp"
#include "io/vcf/site_list_writer.hpp"

namespace imputiq::mask {

/// Writes the masked VCF: unphased genotypes, or with `sites_only` no sample columns.
class MaskedWriter {
public:
    MaskedWriter(const std::string& path, const GenotypeReader& source, bool sites_only);

    void write(GenotypeRecord record);
    void close();

private:
    std::optional<GenotypeWriter> genotypes_;
    std::optional<SiteListWriter> sites_;
};

}  // namespace imputiq::mask
