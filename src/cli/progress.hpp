#pragma once

#include <unistd.h>

#include <chrono>
#include <iostream>
#include <mutex>
#include <string>

#include "io/results/messages.hpp"

namespace imputiq {

/// One line that is redrawn each second on a terminal, and never written to a log.
class ProgressLine {
public:
    explicit ProgressLine(std::string stage) : stage_(std::move(stage)) {}
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine() {
        if (is_drawn_) std::cerr << clear_line;
    }

    void update(const std::string& text) {
        if (!is_terminal_) return;
        const std::scoped_lock lock(mutex_);
        if (Clock::now() - last_draw_time_ < std::chrono::seconds(1)) return;
        last_draw_time_ = Clock::now();
        is_drawn_ = true;
        std::cerr << clear_line << stage_ << ": " << escape_unprintable(text) << '\r';
    }

private:
    using Clock = std::chrono::steady_clock;
    static constexpr const char* clear_line = "\r\x1b[K";

    std::string stage_;
    bool is_terminal_ = isatty(STDERR_FILENO) != 0;
    bool is_drawn_ = false;
    Clock::time_point last_draw_time_ = Clock::now();
    std::mutex mutex_;
};

}  // namespace imputiq
