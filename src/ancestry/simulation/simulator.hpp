#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ancestry/simulation/sources.hpp"
#include "genome/genetic_map.hpp"
#include "genome/interval.hpp"
#include "genome/sample_selection.hpp"
#include "io/results/results.hpp"
#include "io/stream/output_file.hpp"
#include "io/vcf/genotype_reader.hpp"
#include "io/vcf/genotype_writer.hpp"

namespace imputiq::ancestry::simulation {

/// The positions of one chromosome's first and last site.
struct ChromosomeSpan : Interval {
    std::string chrom;
};

/// Writes the simulated samples and their true ancestry, one source record at a time.
class AdmixtureSimulator {
public:
    AdmixtureSimulator(const SimulateSettings& settings, const GenotypeReader& reader,
                       Results& results);

    void start_chromosome(const ChromosomeSpan& span, std::size_t chromosome_index,
                          const ChromosomeMap& map);
    void add(const GenotypeRecord& record);
    void close();

private:
    /// A FounderSegment whose start is a position in bp.
    struct CopiedSegment {
        std::int64_t start = 0;
        std::uint32_t source = 0;
        std::uint32_t generation = 0;
    };

    [[nodiscard]] std::vector<Call> get_founder_calls(const GenotypeRecord& record) const;
    void write_truth(const ChromosomeSpan& span, std::size_t haplotype);

    std::string path_;
    SourcePopulations sources_;
    std::vector<std::string> sample_names_;
    std::vector<std::int32_t> founder_columns_;
    Selection panel_selection_;
    GenotypeWriter admixed_;
    GenotypeWriter panel_;
    OutputFile truth_;
    OutputFile crossovers_;
    OutputFile sites_;
    const ChromosomeMap* map_ = nullptr;
    std::vector<std::vector<CopiedSegment>> haplotypes_;
};

}  // namespace imputiq::ancestry::simulation
