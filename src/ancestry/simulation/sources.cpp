#include "ancestry/simulation/sources.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "genome/samples.hpp"
#include "util/error.hpp"
#include "util/fractions.hpp"
#include "util/random.hpp"
#include "util/text.hpp"

namespace imputiq::ancestry::simulation {
namespace {

std::vector<std::string> parse_mix_names(const std::string& mix) {
    std::set<std::string> names;
    for (const std::string_view entry : split(mix, ','))
        names.emplace(trim(entry.substr(0, entry.rfind('='))));
    if (names.size() < 2 ||
        names.size() != static_cast<std::size_t>(std::ranges::count(mix, '='))) {
        throw InputError(
            "--mix " + quote(mix) + " does not name two or more populations, each with a fraction",
            "Write it as A=0.8,B=0.2, or take it from a run with --like PREFIX.");
    }
    return {names.begin(), names.end()};
}

/// In the order of the haplotype file, so that the order of the label file does not matter.
std::vector<std::string> get_population_members(const std::string& population,
                                                const std::vector<SampleLabel>& labels,
                                                const std::vector<std::string>& samples,
                                                const SimulateSettings& settings) {
    std::vector<std::string> labelled_samples;
    for (const auto& [sample, label] : labels) {
        if (label == population) labelled_samples.push_back(sample);
    }
    auto members = select_names_in(samples, SampleIndex(labelled_samples));
    if (members.size() < 2) {
        throw InputError(settings.populations + ": the population " + quote(population) + " has " +
                             std::to_string(members.size()) + " samples in " + settings.haplotypes +
                             ", too few for a founder and a panel",
                         "Check the names in --mix against that file's labels, and "
                         "--populations-column.");
    }
    return members;
}

}  // namespace

SourcePopulations select_sources(const SimulateSettings& settings,
                                 const std::vector<std::string>& samples) {
    const auto names = parse_mix_names(settings.mix);
    const auto fractions = parse_fractions("--mix", settings.mix, names);
    const auto labels = read_group_labels(settings.populations, samples,
                                          settings.populations_column, "--populations-column");
    SourcePopulations sources{
        .pedigree{.generations = static_cast<std::size_t>(settings.generations),
                  .sample_count = static_cast<std::size_t>(settings.sample_count),
                  .seed = settings.seed}};
    RandomGenerator random(settings.seed);
    for (std::size_t k = 0; k < names.size(); ++k) {
        auto members = get_population_members(names[k], labels, samples, settings);
        random.shuffle(members);
        const auto requested_count = static_cast<std::size_t>(
            std::lround(settings.founder_fraction * static_cast<double>(members.size())));
        const std::size_t founder_count =
            std::clamp<std::size_t>(requested_count, 1, members.size() - 1);
        for (auto remaining_count =
                 std::max(1L, std::lround(fractions[k] * settings.population_size));
             remaining_count > 0; --remaining_count) {
            sources.pedigree.founder_indices.push_back(static_cast<std::uint32_t>(
                sources.founders.size() + random.sample_index(founder_count)));
        }
        for (std::size_t member = 0; member < members.size(); ++member) {
            (member < founder_count ? sources.founders : sources.panel)
                .push_back({members[member], names[k]});
        }
    }
    return sources;
}

}  // namespace imputiq::ancestry::simulation
