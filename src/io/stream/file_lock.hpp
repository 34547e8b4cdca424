#pragma once

#include <chrono>
#include <filesystem>

namespace imputiq {

/// An exclusive lock between processes. Its file exists only while it is held, or after its holder
/// was killed. If the file system has flock, the next process acquires such a stale file; otherwise
/// the file itself is the lock, and the user must remove a stale one.
class FileLock {
public:
    /// Throws InputError if another process still holds the lock after `timeout`, and
    /// std::system_error if the file cannot be created.
    FileLock(std::filesystem::path path, std::chrono::milliseconds timeout);
    FileLock(const FileLock&) = delete;
    FileLock& operator=(const FileLock&) = delete;
    ~FileLock();

private:
    bool try_acquire();

    std::filesystem::path path_;
    int descriptor_ = -1;
    bool supports_flock_ = true;
};

}  // namespace imputiq
