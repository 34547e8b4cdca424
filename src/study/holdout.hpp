#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "genome/genotypes.hpp"

namespace imputiq::study {

/// The evidence in a holdout's returned files on one cohort position. Bit r is round r + 1.
struct RoundEvidence {
    std::uint64_t returned_mask = 0;  ///< The rounds whose output has the position.
    std::uint64_t typed_mask = 0;     ///< The rounds in which it was, or may have been, uploaded.
    std::uint64_t flagged_mask = 0;   ///< The subset of those that the imputer's flags confirm.
};

/// Keyed by the cohort's chromosome name and the position.
using RoundEvidenceMap = std::map<std::pair<std::string, std::int64_t>, RoundEvidence>;

/// Assigns each cohort position, in file order, to the round that holds it out.
class RoundAssigner {
public:
    RoundAssigner(int round_count, Region region, RoundEvidenceMap evidence)
        : round_count_(round_count), region_(std::move(region)), evidence_(std::move(evidence)) {}

    std::size_t assign(const GenotypeRecord& record);

    /// Sites beyond the ends of the upload were imputed without flanking typed sites. Isolated
    /// sites that are typed in no round are normal: servers drop them in quality control.
    void finish_chromosome();

private:
    void check_uploaded(const GenotypeRecord& record, const RoundEvidence& evidence);

    int round_count_;
    Region region_;
    RoundEvidenceMap evidence_;
    int round_ = -1;
    bool has_typed_site_ = false;
    std::int64_t untyped_count_ = 0;  ///< Since the last typed site or the chromosome's start.
    std::string first_untyped_;
    std::string last_untyped_;
};

}  // namespace imputiq::study
