#include "io/vcf/site_list_writer.hpp"

#include "io/vcf/genotype_writer.hpp"

namespace imputiq {

SiteListWriter::SiteListWriter(const std::string& path, std::span<const std::string> header_lines)
    : file_(path, IndexKind::sites) {
    std::string header = format_vcf_header({}, header_lines);
    header.resize(header.rfind("\tFORMAT"));
    file_.write(header + '\n');
}

void SiteListWriter::write(const Site& site) {
    std::string line;
    append_vcf_site(line, site);
    file_.write(line + "\t.\t.\t.\n");
}

}  // namespace imputiq
