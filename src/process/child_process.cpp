#include "process/child_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <utility>

#include "util/text.hpp"

namespace imputiq::process {

ChildProcess::ChildProcess(std::vector<std::string> command) {
    std::vector<char*> argv;
    argv.reserve(command.size() + 1);
    for (std::string& argument : command) argv.push_back(argument.data());
    argv.push_back(nullptr);

    std::array<int, 2> pipe_fds{};
    if (pipe2(pipe_fds.data(), O_CLOEXEC) == 0) pid_ = fork();
    if (pid_ < 0) throw std::system_error(errno, std::generic_category(), command.front());
    if (pid_ == 0) {
        // A separate process group lets `kill` reach a program that a wrapper script started.
        setpgid(0, 0);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        dup2(pipe_fds[1], STDOUT_FILENO);
        dup2(pipe_fds[1], STDERR_FILENO);
        execvp(argv.front(), argv.data());
        _exit(exit_not_found);
    }
    setpgid(pid_, pid_);
    close(pipe_fds[1]);
    output_fd_ = pipe_fds[0];
}

ChildProcess::~ChildProcess() {
    if (pid_ > 0) {
        kill();
        wait();
    }
    close(output_fd_);
}

bool ChildProcess::read(std::string& text, int timeout_ms) const {
    pollfd poll_request{.fd = output_fd_, .events = POLLIN};
    if (poll(&poll_request, 1, timeout_ms) <= 0) return true;
    std::array<char, 4096> bytes{};
    const ssize_t size = ::read(output_fd_, bytes.data(), bytes.size());
    if (size > 0) text.append(bytes.data(), static_cast<std::size_t>(size));
    return size > 0;
}

std::int64_t ChildProcess::get_cpu_ticks() const {
    // The fields of /proc/PID/stat, counted from the one after the program's name.
    constexpr std::size_t group_field = 2;
    constexpr std::array<std::size_t, 4> time_fields{11, 12, 13, 14};
    std::int64_t ticks = 0;
    for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
        std::string line;
        std::getline(std::ifstream(entry.path() / "stat"), line);
        const std::size_t name_end = line.rfind(") ");
        if (name_end == std::string::npos) continue;
        const auto fields = split(std::string_view(line).substr(name_end + 2), ' ');
        if (fields.size() <= time_fields.back() || parse_integer(fields[group_field]) != pid_)
            continue;
        for (const std::size_t field : time_fields)
            ticks += parse_integer(fields[field]).value_or(0);
    }
    return ticks;
}

void ChildProcess::kill() const {
    if (pid_ > 0) ::kill(-pid_, SIGKILL);
}

int ChildProcess::wait() {
    int status = 0;
    waitpid(std::exchange(pid_, -1), &status, 0);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace imputiq::process
