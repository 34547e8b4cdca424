#pragma once

#include <span>
#include <string>

#include "genome/site.hpp"
#include "io/stream/output_file.hpp"

namespace imputiq {

/// Writes sorted sites as an indexed VCF.gz without sample columns.
class SiteListWriter {
public:
    SiteListWriter(const std::string& path, std::span<const std::string> header_lines);

    void write(const Site& site);
    void close() { file_.close(); }

private:
    OutputFile file_;
};

}  // namespace imputiq
