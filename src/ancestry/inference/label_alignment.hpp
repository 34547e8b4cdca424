#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "ancestry/models/model.hpp"

namespace imputiq::ancestry {

/// Statistics that identify one chromosome's unnamed ancestries and are stable across chromosomes.
struct AncestryProfile {
    double length_cm = 0;
    std::vector<double> diversity;         ///< each ancestry's heterozygosity over their mean
    std::vector<double> sample_fractions;  ///< [sample][ancestry], for the training samples
};

/// Maps ancestry k to the label `permutation[k]`.
using LabelPermutation = std::vector<std::uint8_t>;

struct LabelMatch {
    LabelPermutation permutation;
    double log_odds = 0;  ///< against the second-best permutation
};

[[nodiscard]] LabelMatch match_labels(const AncestryProfile& profile,
                                      const AncestryProfile& target);

/// Relabels the profiles until each agrees best with the mean of the others.
[[nodiscard]] std::vector<LabelMatch> align_labels(std::vector<AncestryProfile>& profiles);

/// Reorders each row of a [row][ancestry] table.
template <class Value>
void relabel(std::vector<Value>& table, const LabelPermutation& permutation) {
    const std::vector<Value> previous = table;
    for (std::size_t row = 0; row < previous.size(); row += permutation.size()) {
        for (std::size_t k = 0; k < permutation.size(); ++k)
            table[row + permutation[k]] = previous[row + k];
    }
}

void relabel(BatchAncestry& batch_ancestry, const LabelPermutation& permutation);

}  // namespace imputiq::ancestry
