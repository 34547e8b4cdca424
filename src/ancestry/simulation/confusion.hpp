#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ancestry/simulation/events.hpp"
#include "io/formats/ancestry_calls.hpp"

namespace imputiq::ancestry::simulation {

struct AncestryAccuracy {
    double diploid = 0;      ///< sample-sites with both ancestries correct
    double haploid = 0;      ///< haplotype-sites that are correct, in the given phase
    double allele = 0;       ///< the same in the better phase at each site
    double modal_state = 0;  ///< `diploid` if the modal true pair is called everywhere
};

/// The number of sample-sites with each true and each called pair of ancestries.
class ConfusionMatrix {
public:
    void add(const ChromosomeAncestry& truth, const ChromosomeAncestry& calls,
             const ScoredSites& sites);

    /// Called ancestry k is scored as the true ancestry `label_map[k]`.
    [[nodiscard]] AncestryAccuracy compute_accuracy(
        const std::vector<std::size_t>& label_map) const;

    /// Maps called ancestries to true ones by name. Names that the truth lacks get the assignment
    /// of the remaining true ancestries that maximises diploid accuracy.
    [[nodiscard]] std::vector<std::size_t> find_best_label_map(
        const std::vector<std::string>& true_names,
        const std::vector<std::string>& called_names) const;

private:
    std::map<std::array<std::uint8_t, 4>, std::int64_t> counts_;  // two true, two called
};

/// The sites at which a sample's unordered ancestry pair changes; invariant to phase errors.
[[nodiscard]] std::vector<CrossoverEvent> find_breakpoints(const ChromosomeAncestry& calls,
                                                           const ScoredSites& sites);

}  // namespace imputiq::ancestry::simulation
