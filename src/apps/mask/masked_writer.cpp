#include "apps/mask/masked_writer.hpp"

#include <utility>
#include <vector>

namespace imputiq::mask {

MaskedWriter::MaskedWriter(const std::string& path, const GenotypeReader& source, bool sites_only) {
    std::vector<std::string> header_lines = select_contig_lines(source.header().lines);
    header_lines.emplace_back("##source=imputiq-mask");
    if (sites_only) {
        sites_.emplace(path, header_lines);
    } else {
        genotypes_.emplace(path, source.samples(), PhaseOutput::erase, header_lines);
    }
}

void MaskedWriter::write(GenotypeRecord record) {
    if (sites_) {
        sites_->write(record.site);
    } else if (genotypes_) {
        genotypes_->write(std::move(record));
    }
}

void MaskedWriter::close() {
    if (sites_) sites_->close();
    if (genotypes_) genotypes_->close();
}

}  // namespace imputiq::mask
