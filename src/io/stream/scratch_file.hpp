#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace imputiq {

/// A temporary file for data too large for memory. It is unlinked once open, so it is removed
/// however the process ends. Concurrent reads are thread-safe.
class ScratchFile {
public:
    explicit ScratchFile(std::string path);
    ScratchFile(const ScratchFile&) = delete;
    ScratchFile& operator=(const ScratchFile&) = delete;
    ~ScratchFile();

    /// Returns the offset of what was written.
    std::size_t append(std::span<const std::byte> bytes);
    void read(std::size_t offset, std::span<std::byte> bytes) const;

private:
    [[noreturn]] void throw_io_error() const;

    std::string path_;
    int descriptor_;
    std::size_t size_ = 0;
};

}  // namespace imputiq
