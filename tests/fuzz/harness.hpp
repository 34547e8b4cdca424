#pragma once

#include <sys/mman.h>
#include <tbb/global_control.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <string_view>

#include "util/error.hpp"
#include "util/text.hpp"

namespace imputiq::fuzz {

/// A violated invariant terminates the program, and libFuzzer reports the input.
inline void require(bool condition, const char* invariant) {
    if (!condition) throw std::logic_error(invariant);
}

inline std::string_view as_text(const std::uint8_t* data, std::size_t size) {
    return {reinterpret_cast<const char*>(data), size};
}

/// A file in memory, as the parsers take paths.
class MemoryFile {
public:
    explicit MemoryFile(std::string_view content) {
        require(write(descriptor_, content.data(), content.size()) == std::ssize(content),
                "the input can be stored");
    }
    MemoryFile(const std::uint8_t* data, std::size_t size) : MemoryFile(as_text(data, size)) {}
    MemoryFile(const MemoryFile&) = delete;
    MemoryFile& operator=(const MemoryFile&) = delete;
    ~MemoryFile() { close(descriptor_); }

    [[nodiscard]] std::string path() const {
        return "/proc/self/fd/" + std::to_string(descriptor_);
    }

private:
    int descriptor_ = memfd_create("input", 0);
};

/// An empty directory, for parsers that derive a sidecar's path from another file's.
inline std::filesystem::path create_scratch_directory() {
    auto directory =
        std::filesystem::temp_directory_path() / ("imputiq-fuzz-" + std::to_string(getpid()));
    std::filesystem::remove_all(directory);
    std::filesystem::create_directory(directory);
    return directory;
}

inline void write_input_file(const std::filesystem::path& path, std::string_view content) {
    std::ofstream(path) << content;
}

/// Unpacks one input into files, each started by a line "@NAME". Returns their directory.
inline std::filesystem::path unpack_files(std::string_view text) {
    auto directory = create_scratch_directory();
    while (text.starts_with('@')) {
        const std::string_view name = take_until(text, '\n').substr(1);
        const std::string_view content =
            text.substr(0, std::min(text.find("\n@"), text.size() - 1) + 1);
        if (!name.contains('/')) write_input_file(directory / name, content);
        text.remove_prefix(content.size());
    }
    return directory;
}

/// One thread makes every failure reproducible.
extern "C" int LLVMFuzzerInitialize(int*, char***) {
    static const tbb::global_control thread_limit(tbb::global_control::max_allowed_parallelism, 1);
    return 0;
}

/// InputError is the only exception that a parser may throw.
inline void ignore_input_error(const auto& parse) {
    try {
        parse();
    } catch (const InputError&) {
        return;
    }
}

}  // namespace imputiq::fuzz
