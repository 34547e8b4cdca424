#pragma once

#include <string>
#include <string_view>

#include "io/results/results.hpp"
#include "report/report.hpp"

namespace imputiq::report {

/// The page with its style, scripts and plotting library, put together by the build.
extern const std::string_view page_template;

/// Paragraphs for the methods section of a paper, with their references.
Methods describe_methods(const Report& report);

std::string render_page(const Report& report);

/// Writes PREFIX.*_mqc.json: a table of each run's accuracy and cut-offs, and accuracy by MAF.
void write_multiqc(const Report& report, Results& results);

/// The findings and each run's cut-offs, for scripts.
void add_to_summary(const Report& report, Json& summary);

}  // namespace imputiq::report
