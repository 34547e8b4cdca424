#pragma once

#include <cstdint>
#include <cstdio>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/stream/site_index.hpp"

namespace imputiq {

/// With `sites`, a ".gz" file also gets a SiteIndex.
enum class IndexKind : std::uint8_t { none, sites };

/// Writes a file, as BGZF compressed on all threads if its name ends in ".gz". Any failure, such as
/// a full disk, throws; the file is complete only once `close` has returned.
class OutputFile {
public:
    explicit OutputFile(std::string path, IndexKind index = IndexKind::none);

    void write(std::string_view text);
    /// Writes `make_text(index)` to a ".gz" file for each index below `segment_count`. The thread
    /// that formats a segment also compresses it into separate blocks, so a segment should be just
    /// under `block_bytes`.
    void write_segments(std::size_t segment_count,
                        const std::function<std::string(std::size_t)>& make_text);
    void close();

    static constexpr std::size_t block_bytes = 0xFF00;

private:
    struct CompressedBlock {
        std::string compressed;
        std::vector<std::size_t> line_ends;  ///< If the file has an index.
    };

    [[nodiscard]] std::vector<CompressedBlock> compress_blocks(std::string_view text) const;
    void flush(bool include_partial_block);
    void write_blocks(std::string_view text, std::span<const CompressedBlock> blocks);
    void write_bytes(std::string_view bytes);
    [[noreturn]] void throw_write_error() const;

    struct FileCloser {
        void operator()(std::FILE* file) const;
    };
    std::string path_;
    std::unique_ptr<std::FILE, FileCloser> file_;
    bool is_compressed_;
    std::string pending_;
    std::uint64_t written_size_ = 0;
    std::optional<SiteIndex> index_;
};

void write_file(const std::string& path, std::string_view text);

}  // namespace imputiq
