#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <vector>

namespace imputiq::process {

/// A subprocess with stdout and stderr on one pipe. The destructor kills its process group.
class ChildProcess {
public:
    /// The exit status when the program cannot be started, as in the shell.
    static constexpr int exit_not_found = 127;

    explicit ChildProcess(std::vector<std::string> command);
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;
    ~ChildProcess();

    /// Appends any output that arrives within `timeout_ms`; false at the end of output.
    bool read(std::string& text, int timeout_ms) const;

    /// The CPU time of the process group, in clock ticks.
    [[nodiscard]] std::int64_t get_cpu_ticks() const;

    void kill() const;

    /// Its exit status, or 128 plus the signal that ended it.
    int wait();

private:
    pid_t pid_ = -1;
    int output_fd_ = -1;
};

}  // namespace imputiq::process
