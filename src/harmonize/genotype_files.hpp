#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "io/stream/chromosome_cursor.hpp"
#include "io/vcf/genotype_reader.hpp"
#include "io/vcf/region_index.hpp"

namespace imputiq::harmonize {

/// The genotypes of one sample set in one or more files, read by chromosome in any order.
class GenotypeFiles {
public:
    /// The sites of one chromosome in one file.
    struct FileChromosome {
        std::size_t file_index = 0;
        std::string name;
        Interval span;
        std::int64_t site_count = 0;  ///< Within the window, usable or not.
        std::size_t rank_in_file = 0;
    };

    /// What one pass over the sites of a file finds.
    struct FileScan {
        std::string path;
        std::vector<std::string> samples;
        ContigLengths contig_lengths;
        std::string declared_build;
        std::vector<FileChromosome> chromosomes;
        Counts excluded_counts;
        std::optional<IndexedRange> indexed;  ///< The part to read, if a fresh index gives one.
    };

    /// Only positions within `window` are used, on every chromosome. In a file with a fresh index,
    /// the chromosomes that `is_needed` rejects are not read, and have a site_count of 0.
    static FileScan scan_file(const std::string& path, const Interval& window,
                              const ChromosomePredicate& is_needed);

    /// `scans` were made with `window`. A file is opened only to read one of its chromosomes.
    GenotypeFiles(std::vector<FileScan> scans, GenotypeOptions options, const Interval& window);

    /// Scans the files first.
    GenotypeFiles(std::span<const std::string> paths, GenotypeOptions options,
                  const Interval& window, const ChromosomePredicate& is_needed = {});

    /// The files, for messages.
    [[nodiscard]] std::string name() const;
    [[nodiscard]] const std::vector<std::string>& samples() const { return samples_; }
    [[nodiscard]] const ContigLengths& contig_lengths() const { return contig_lengths_; }
    [[nodiscard]] const std::string& declared_build() const { return declared_build_; }
    [[nodiscard]] std::set<std::string> get_keys() const;
    [[nodiscard]] const std::vector<FileChromosome>& get_file_chromosomes(
        const std::string& key) const {
        return file_chromosomes_.at(key);
    }
    [[nodiscard]] std::set<std::size_t> find_file_indices(std::span<const std::string> keys) const;
    /// The sites that are never returned: those outside the window, and unplaced ones.
    [[nodiscard]] const Counts& excluded_counts() const { return excluded_counts_; }

    void select_samples(std::vector<std::string> names);

    /// Seeks to the start of a chromosome, whose sites are the merged sites of `chromosome_keys`.
    void start_chromosome(std::span<const std::string> chromosome_keys);

    std::int64_t next_pos();

    /// Reads the records at `pos`; there are none if next_pos() is greater.
    void read_at(std::int64_t pos, PositionRecords<GenotypeRecord>& position);

private:
    using BufferedPositions = std::deque<PositionRecords<GenotypeRecord>>;

    /// One chromosome of one file: from `cursor`, or from memory if it was prefetched.
    struct ChromosomeStream {
        const FileChromosome* file_chromosome;
        std::optional<ChromosomeCursor<GenotypeReader>> cursor;
        std::size_t cursor_rank = 0;  ///< Of the chromosome that the cursor has reached.
        std::optional<BufferedPositions> prefetched;

        std::int64_t next_pos();
        void read(PositionRecords<GenotypeRecord>& position);
    };

    void start_stream(ChromosomeStream& stream);
    void prefetch_chromosomes(const FileChromosome& first);
    GenotypeReader open_reader(std::size_t file_index) const;

    std::vector<std::string> paths_;
    GenotypeOptions options_;
    std::vector<std::optional<BgzfRange>> ranges_;  ///< One for each file.
    std::vector<std::string> samples_;
    std::size_t file_sample_count_ = 0;
    ContigLengths contig_lengths_;
    std::string declared_build_;
    std::map<std::string, std::vector<FileChromosome>> file_chromosomes_;
    Counts excluded_counts_;
    std::vector<ChromosomeStream> streams_;
    std::map<const FileChromosome*, BufferedPositions> prefetched_;
};

/// Sorts the records of one position by alleles, which is the order of every reader.
void sort_by_alleles(std::vector<GenotypeRecord>& records);

}  // namespace imputiq::harmonize
