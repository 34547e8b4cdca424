#include "ancestry/output/part_tables.hpp"

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "ancestry/output/suffixes.hpp"
#include "io/results/concatenation.hpp"
#include "io/stream/input_file.hpp"
#include "io/stream/output_file.hpp"

namespace imputiq::ancestry {
namespace {

std::vector<std::string> select_parts_with_file(const std::vector<std::string>& prefixes,
                                                const std::string& suffix) {
    return {std::from_range, std::views::filter(prefixes, [&](const std::string& prefix) {
                return std::filesystem::exists(prefix + suffix);
            })};
}

/// The first release's parts lack the last columns. Beside later parts, those are filled with NA.
void concatenate_recombinations(const std::vector<std::string>& prefixes, Results& results) {
    std::string header;
    std::string line;
    for (const std::string& prefix : prefixes) {
        if (InputFile(prefix + recombinations_suffix).read_line(line) &&
            line.size() > header.size())
            header = line;
    }
    OutputFile output(results.get_output_path(recombinations_suffix));
    output.write(header + '\n');
    const auto tab_count = std::ranges::count(header, '\t');
    for (const std::string& prefix : prefixes) {
        for (InputFile part(prefix + recombinations_suffix); part.read_line(line);) {
            for (auto count = std::ranges::count(line, '\t'); count < tab_count; ++count)
                line += "\tNA";
            if (!line.starts_with('#')) output.write(line += '\n');
        }
    }
    output.close();
}

}  // namespace

void concatenate_parts(const std::vector<std::string>& prefixes, std::size_t ancestry_count,
                       Results& results) {
    for (const char* suffix : {msp_suffix, tracts_suffix, frequencies_suffix})
        concatenate_files(prefixes, suffix, IndexKind::sites, results);
    concatenate_recombinations(prefixes, results);

    // If one part has the file of an option, a part without it is an error.
    const auto concatenate_optional = [&](const std::string& suffix, IndexKind index) {
        if (!select_parts_with_file(prefixes, suffix).empty())
            concatenate_files(prefixes, suffix, index, results);
    };
    concatenate_optional(posteriors_suffix, IndexKind::sites);
    for (std::size_t ancestry = 0; ancestry < ancestry_count; ++ancestry) {
        for (const std::string& suffix : format_dosage_suffixes(ancestry))
            concatenate_optional(suffix, IndexKind::none);
    }

    // A chromosome that was phased in the input may lack the first two, and a part of the first
    // release lacks all four.
    for (const char* suffix : {phased_vcf_suffix, phased_msp_suffix, recombination_map_suffix,
                               cohort_frequencies_suffix}) {
        const std::vector<std::string> parts = select_parts_with_file(prefixes, suffix);
        if (!parts.empty()) concatenate_files(parts, suffix, IndexKind::sites, results);
    }
}

}  // namespace imputiq::ancestry
