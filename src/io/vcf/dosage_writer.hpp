#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "genome/haplotype_dosages.hpp"
#include "genome/site.hpp"
#include "io/stream/output_file.hpp"
#include "util/bits.hpp"

namespace imputiq {

/// One imputed variant. Sample i is at `dosages[i * stride]`.
struct DosageRow {
    const Site* site = nullptr;
    bool is_typed = false;
    const HaplotypeDosages* dosages = nullptr;
    std::size_t stride = 1;
};

/// Writes sorted rows as an indexed VCF.gz with GT:DS:GP, and AF, R2 and IMP in INFO.
class DosageWriter {
public:
    DosageWriter(const std::string& path, std::span<const std::string> samples,
                 std::span<const std::string> header_lines);

    /// `haploid` has one bit for each sample.
    void write_rows(std::span<const DosageRow> rows, ConstBits haploid);
    void close() { file_.close(); }

private:
    /// A sample's column with its leading tab, padded so that it is copied in one instruction.
    struct FieldText {
        std::array<char, 31> characters{};
        std::uint8_t length = 0;
    };

    void append_row(const DosageRow& row, ConstBits haploid, std::span<char> buffer,
                    std::string& output) const;

    OutputFile file_;
    std::size_t sample_count_;
    std::vector<FieldText> fields_;  ///< By both dosages; the last row is for haploid samples.
};

}  // namespace imputiq
