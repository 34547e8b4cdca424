#include "io/stream/file_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <thread>
#include <utility>

#include "util/error.hpp"

namespace imputiq {
namespace {

/// False once the previous holder has unlinked the file that `descriptor` refers to.
bool is_linked_at(int descriptor, const std::filesystem::path& path) {
    struct stat descriptor_status{};
    struct stat path_status{};
    return fstat(descriptor, &descriptor_status) == 0 && stat(path.c_str(), &path_status) == 0 &&
           descriptor_status.st_ino == path_status.st_ino;
}

}  // namespace

FileLock::FileLock(std::filesystem::path path, std::chrono::milliseconds timeout)
    : path_(std::move(path)) {
    const auto deadline = std::chrono::steady_clock::now() + timeout;
    while (!try_acquire()) {
        if (std::chrono::steady_clock::now() >= deadline) {
            throw InputError(path_.string() + ": another run holds the lock on this --out prefix",
                             supports_flock_ ? "Wait for that run to end, or give another --out."
                                             : "This file system has no flock: if that run was "
                                               "killed, remove the lock file.");
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
}

FileLock::~FileLock() {
    unlink(path_.c_str());
    close(descriptor_);
}

bool FileLock::try_acquire() {
    constexpr int flags = O_RDWR | O_CLOEXEC | O_NOFOLLOW;
    int descriptor = open(path_.c_str(), flags | O_CREAT | O_EXCL, 0666);
    const bool is_created = descriptor >= 0;
    if (!is_created && errno == EEXIST) {
        descriptor = open(path_.c_str(), flags);
        // Released in between, or held by another user.
        if (descriptor < 0 && (errno == ENOENT || errno == EACCES)) return false;
    }
    if (descriptor < 0) throw std::system_error(errno, std::generic_category(), path_.string());

    const bool is_locked = flock(descriptor, LOCK_EX | LOCK_NB) == 0;
    supports_flock_ = is_locked || errno == EWOULDBLOCK;
    if (supports_flock_ ? is_locked && is_linked_at(descriptor, path_) : is_created) {
        descriptor_ = descriptor;
        return true;
    }
    close(descriptor);
    return false;
}

}  // namespace imputiq
