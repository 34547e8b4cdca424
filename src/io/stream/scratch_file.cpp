#include "io/stream/scratch_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace imputiq {

ScratchFile::ScratchFile(std::string path)
    : path_(std::move(path)),
      descriptor_(open(path_.c_str(), O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600)) {
    if (descriptor_ < 0) throw_io_error();
    unlink(path_.c_str());
}

ScratchFile::~ScratchFile() { close(descriptor_); }

std::size_t ScratchFile::append(std::span<const std::byte> bytes) {
    const std::size_t start = size_;
    while (!bytes.empty()) {
        const ssize_t byte_count = write(descriptor_, bytes.data(), bytes.size());
        if (byte_count <= 0) throw_io_error();
        size_ += static_cast<std::size_t>(byte_count);
        bytes = bytes.subspan(static_cast<std::size_t>(byte_count));
    }
    return start;
}

void ScratchFile::read(std::size_t offset, std::span<std::byte> bytes) const {
    while (!bytes.empty()) {
        const ssize_t byte_count =
            pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
        if (byte_count <= 0) throw_io_error();
        offset += static_cast<std::size_t>(byte_count);
        bytes = bytes.subspan(static_cast<std::size_t>(byte_count));
    }
}

void ScratchFile::throw_io_error() const {
    throw std::system_error(errno, std::generic_category(),
                            path_ + ": I/O on the scratch file failed");
}

}  // namespace imputiq
