#include "process/population_size.hpp"

#include <algorithm>
#include <utility>

#include "io/vcf/genotype_reader.hpp"
#include "io/vcf/genotype_writer.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace imputiq::process {
namespace {

void write_unphased_diploids(const std::string& input_path, const std::string& output_path) {
    GenotypeReader reader(input_path);
    GenotypeWriter writer(output_path, reader.samples(), PhaseOutput::erase);
    for (GenotypeRecord record; reader.next(record);) {
        Genotypes& calls = record.calls;
        for (std::size_t word = 0; word < calls.word_count(); ++word) {
            calls.second()[word] |= calls.first()[word] & std::exchange(calls.haploid()[word], 0);
        }
        writer.write(record);
    }
    writer.close();
}

}  // namespace

std::optional<std::int64_t> parse_estimated_ne(std::string_view log) {
    constexpr std::string_view label = "Estimated ne:";
    std::vector<std::int64_t> estimates;
    for (const std::string_view line : split(log, '\n')) {
        if (!line.starts_with(label)) continue;
        const auto estimate = parse_integer(trim(line.substr(label.size())));
        if (estimate > 0) estimates.push_back(*estimate);
    }
    if (estimates.empty()) return std::nullopt;
    std::ranges::sort(estimates);
    return estimates[estimates.size() / 2];
}

std::int64_t choose_imputation_ne(std::int64_t estimated_ne) {
    constexpr std::int64_t beagle_default_ne = 100'000;
    return std::min(beagle_default_ne,
                    3 * std::clamp<std::int64_t>(estimated_ne, 1, beagle_default_ne));
}

std::vector<std::string> prepare_estimation_command(std::vector<std::string> command,
                                                    Results& results) {
    const auto target = std::ranges::find_if(
        command, [](const std::string& argument) { return argument.starts_with("gt="); });
    if (target == command.end()) {
        throw InputError("--phasing-summary needs a Beagle command with gt=", "See --help.");
    }
    const std::string diploid_path = results.get_scratch_path("diploid.vcf.gz");
    write_unphased_diploids(target->substr(3), diploid_path);

    // Beagle rejects an argument that is given twice.
    const std::vector<std::string> overrides{"gt=" + diploid_path, "impute=false", "iterations=1",
                                             "em=true",
                                             "out=" + results.get_scratch_path("estimate")};
    for (const std::string& replacement : overrides) {
        const std::string key = replacement.substr(0, replacement.find('=') + 1);
        std::erase_if(command,
                      [&](const std::string& argument) { return argument.starts_with(key); });
        command.push_back(replacement);
    }
    return command;
}

}  // namespace imputiq::process
