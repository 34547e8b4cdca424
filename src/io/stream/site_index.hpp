#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct hts_idx_t;

namespace imputiq {

/// Builds the tabix index of a sorted VCF, or of a table that starts with chrom and pos, from its
/// blocks as they are written, which avoids a second pass over the file.
class SiteIndex {
public:
    explicit SiteIndex(bool is_vcf) : is_vcf_(is_vcf) {}

    /// The offsets of the line feeds in a block's text. Thread-safe.
    static std::vector<std::size_t> find_line_ends(std::string_view text);

    /// `start` and `end` are the file offsets of the compressed block of `text`.
    void add_block(std::string_view text, std::span<const std::size_t> line_ends,
                   std::uint64_t start, std::uint64_t end);

    /// Writes `path`.tbi, or `path`.csi if a position exceeds the range of TBI.
    void save(const std::string& path);

private:
    struct HtsIndexDeleter {
        void operator()(hts_idx_t* index) const;
    };
    using HtsIndexHandle = std::unique_ptr<hts_idx_t, HtsIndexDeleter>;

    void start();
    void extend_line(std::string_view text);
    void add_line(std::uint64_t end_offset);

    bool is_vcf_;
    HtsIndexHandle tbi_;
    HtsIndexHandle csi_;
    std::string line_prefix_;  ///< Of the current line, up to REF.
    std::uint64_t offset_ = 0;
    std::string chrom_;
    std::string names_;
    int chrom_index_ = -1;
};

}  // namespace imputiq
