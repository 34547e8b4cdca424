#pragma once

#include <unistd.h>

#include <filesystem>
#include <string>

#include "io/stream/output_file.hpp"

namespace imputiq {

/// A file that the destructor removes. A name that ends in ".gz" makes it BGZF.
struct TemporaryFile {
    explicit TemporaryFile(const std::string& text, const std::string& name = "table")
        : path(std::filesystem::temp_directory_path() /
               ("imputiq-" + std::to_string(getpid()) + "-" + name)) {
        write_file(path, text);
    }
    TemporaryFile(const TemporaryFile&) = delete;
    TemporaryFile& operator=(const TemporaryFile&) = delete;
    ~TemporaryFile() { unlink(path.c_str()); }

    std::string path;
};

}  // namespace imputiq
