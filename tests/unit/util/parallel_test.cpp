#include "util/parallel.hpp"

#include <tbb/global_control.h>
#include <tbb/task_arena.h>
#include <catch2/catch.hpp>

#include <atomic>
#include <chrono>
#include <numeric>
#include <stdexcept>
#include <thread>

namespace imputiq {
namespace {

void run_on_four_threads(const std::function<void()>& work) {
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, 4);
    tbb::task_arena(4).execute(work);
}

void sleep_one_millisecond() { std::this_thread::sleep_for(std::chrono::milliseconds(1)); }

// Such a task may wait for the background task, which is suspended on the same stack.
TEST_CASE("a thread that waits inside a background task steals no external task") {
    std::atomic<std::thread::id> owner_thread;
    std::atomic<bool> has_worker = false;
    std::atomic<bool> can_finish = false;
    std::atomic<int> owner_task_count = 0;
    run_on_four_threads([&] {
        BackgroundTask background;
        background.start([&] {
            owner_thread = std::this_thread::get_id();
            parallel_for_each(2, [&](std::size_t) {
                const bool is_worker = std::this_thread::get_id() != owner_thread;
                if (is_worker) has_worker = true;
                while (!(is_worker ? can_finish : has_worker)) sleep_one_millisecond();
            });
        });
        while (!has_worker) sleep_one_millisecond();
        parallel_for_each(100, [&](std::size_t) {
            if (std::this_thread::get_id() == owner_thread) ++owner_task_count;
            sleep_one_millisecond();
        });
        can_finish = true;
        background.finish();
    });
    CHECK(owner_task_count == 0);
}

TEST_CASE("jobs finish in order, each with its own result, until the producer throws") {
    std::vector<int> finished;
    const auto run_jobs = [&](int end, int failing_job) {
        int job_count = 0;
        finished.clear();
        run_on_four_threads([&] {
            map_in_order(
                [&] {
                    if (job_count == failing_job) throw std::runtime_error("no job");
                    return job_count < end ? std::optional(job_count++) : std::nullopt;
                },
                [](int job) {
                    if (job % 5 == 0) sleep_one_millisecond();
                    return 3 * job;
                },
                [&](int job, int result) { finished.push_back(result - 2 * job); });
        });
    };
    std::vector<int> expected(100);
    std::ranges::iota(expected, 0);
    run_jobs(100, -1);
    CHECK(finished == expected);
    CHECK_THROWS_WITH(run_jobs(100, 50), "no job");
}

}  // namespace
}  // namespace imputiq
