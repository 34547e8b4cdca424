#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "harmonize/ploidy.hpp"
#include "util/counts.hpp"

namespace imputiq::harmonize {

/// Finds haploid samples that the truth writes as diploid in the first pass over it, and makes
/// them haploid in later passes. Calls that are written as haploid need neither.
class TruthPloidy {
public:
    void start_chromosome(const std::string& key, std::size_t sample_count);

    /// `records` are the truth's at `pos`. Changed calls are counted in `call_counts`.
    void process_position(std::span<GenotypeRecord> records, std::int64_t pos, Counts& call_counts);

    /// Returns the number of such samples on each chromosome after the first pass, which must then
    /// be repeated unless there are none. Empty after later passes.
    Counts finish_pass();

private:
    void finish_chromosome();

    PloidyRules rules_;
    bool is_first_pass_ = true;
    std::string key_;
    std::optional<PloidyDetector> detector_;
    std::map<std::string, Haploidy> haploidies_;
    const Haploidy* current_haploidy_ = nullptr;
};

}  // namespace imputiq::harmonize
