#include "io/stream/output_file.hpp"

#include <htslib/bgzf.h>

#include <cerrno>
#include <system_error>

#include "util/parallel.hpp"

namespace imputiq {
namespace {

/// The fastest level: at zlib's default, compression dominates a stage's run time.
constexpr int compression_level = 1;

static_assert(OutputFile::block_bytes == BGZF_BLOCK_SIZE);

/// Empty `text` gives the BGZF EOF marker.
std::string compress_block(std::string_view text) {
    thread_local std::string buffer(BGZF_MAX_BLOCK_SIZE, '\0');
    std::size_t size = buffer.size();
    if (bgzf_compress(buffer.data(), &size, text.data(), text.size(), compression_level) != 0) {
        throw std::bad_alloc();
    }
    return buffer.substr(0, size);
}

std::string_view get_block_text(std::string_view text, std::size_t index) {
    return text.substr(index * OutputFile::block_bytes, OutputFile::block_bytes);
}

}  // namespace

void OutputFile::FileCloser::operator()(std::FILE* file) const {
    static_cast<void>(std::fclose(file));
}

OutputFile::OutputFile(std::string path, IndexKind index)
    : path_(std::move(path)),
      file_(std::fopen(path_.c_str(), "wb")),
      is_compressed_(path_.ends_with(".gz")) {
    if (!file_) throw_write_error();
    if (is_compressed_ && index == IndexKind::sites) index_.emplace(path_.ends_with(".vcf.gz"));
}

void OutputFile::write(std::string_view text) {
    if (!is_compressed_) return write_bytes(text);
    pending_ += text;
    if (pending_.size() >= 16 * get_batch_scale() * block_bytes) flush(false);
}

std::vector<OutputFile::CompressedBlock> OutputFile::compress_blocks(std::string_view text) const {
    std::vector<CompressedBlock> blocks((text.size() + block_bytes - 1) / block_bytes);
    parallel_for_each(blocks.size(), [&](std::size_t index) {
        blocks[index].compressed = compress_block(get_block_text(text, index));
        if (index_)
            blocks[index].line_ends = SiteIndex::find_line_ends(get_block_text(text, index));
    });
    return blocks;
}

void OutputFile::write_segments(std::size_t segment_count,
                                const std::function<std::string(std::size_t)>& make_text) {
    flush(true);
    std::vector<std::string> texts(segment_count);
    std::vector<std::vector<CompressedBlock>> blocks(segment_count);
    parallel_for_each(segment_count, [&](std::size_t index) {
        texts[index] = make_text(index);
        blocks[index] = compress_blocks(texts[index]);
    });
    for (std::size_t index = 0; index < segment_count; ++index)
        write_blocks(texts[index], blocks[index]);
}

void OutputFile::flush(bool include_partial_block) {
    const std::string_view text(
        pending_.data(),
        pending_.size() - (include_partial_block ? 0 : pending_.size() % block_bytes));
    write_blocks(text, compress_blocks(text));
    pending_.erase(0, text.size());
}

void OutputFile::write_blocks(std::string_view text, std::span<const CompressedBlock> blocks) {
    for (std::size_t index = 0; index < blocks.size(); ++index) {
        const auto& [bytes, line_ends] = blocks[index];
        if (index_)
            index_->add_block(get_block_text(text, index), line_ends, written_size_,
                              written_size_ + bytes.size());
        write_bytes(bytes);
    }
}

void OutputFile::write_bytes(std::string_view bytes) {
    if (bytes.empty()) return;
    written_size_ += bytes.size();
    if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size())
        throw_write_error();
}

void OutputFile::close() {
    if (is_compressed_) {
        flush(true);
        write_bytes(compress_block(""));
    }
    if (std::fclose(file_.release()) != 0) throw_write_error();
    if (index_) index_->save(path_);
}

void OutputFile::throw_write_error() const {
    throw std::system_error(errno, std::generic_category(), path_ + ": cannot be written");
}

void write_file(const std::string& path, std::string_view text) {
    OutputFile file(path);
    file.write(text);
    file.close();
}

}  // namespace imputiq
