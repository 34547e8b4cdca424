#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace imputiq {

/// The number of threads that the stage may use.
std::size_t get_thread_count();

/// The multiplier of the single-threaded batch size. It grows sublinearly with the thread count,
/// because several batches are processed concurrently.
std::size_t get_batch_scale();

/// An index below get_thread_count() that is unique among running threads, for per-thread state.
std::size_t get_thread_index();

/// Calls `work(begin, end)` on TBB's threads for ranges that partition [0, size), each of length
/// `grain_size` except the last. The ranges do not depend on the thread count.
void parallel_for_ranges(std::size_t size, std::size_t grain_size,
                         const std::function<void(std::size_t, std::size_t)>& work);

/// Calls `work(index)` on TBB's threads for each index below `size`.
void parallel_for_each(std::size_t size, const std::function<void(std::size_t)>& work);

/// An asynchronous task that idle threads execute.
class BackgroundTask {
public:
    BackgroundTask();
    BackgroundTask(const BackgroundTask&) = delete;
    BackgroundTask& operator=(const BackgroundTask&) = delete;
    /// Cancels the task, and waits for it if it has started.
    ~BackgroundTask();

    /// With one thread, runs `work` synchronously.
    void start(std::function<void()> work);
    /// Executes pending work until the task is complete, and rethrows its exception.
    void finish();

private:
    struct BackgroundTaskState;
    std::unique_ptr<BackgroundTaskState> state_;
};

/// Passes slot indices below `slot_count` through three stages, until `produce` returns false.
/// `work` is parallel; `produce` and `consume` are each serial, in the same order.
void run_pipeline(std::size_t slot_count, const std::function<bool(std::size_t)>& produce,
                  const std::function<void(std::size_t)>& work,
                  const std::function<void(std::size_t)>& consume);

/// Calls `consume(job, work(job))` for each job from `get_next_job()`, through run_pipeline.
void map_in_order(auto get_next_job, auto work, auto consume) {
    struct JobSlot {
        decltype(get_next_job()) job;
        std::optional<decltype(work(*job))> result;
    };
    std::vector<JobSlot> slots(2 * get_thread_count() - 1);
    run_pipeline(
        slots.size(),
        [&](std::size_t index) { return (slots[index].job = get_next_job()).has_value(); },
        [&](std::size_t index) { slots[index].result.emplace(work(*slots[index].job)); },
        [&](std::size_t index) { consume(*slots[index].job, *slots[index].result); });
}

/// Calls `consume(batch)` after each `fill(batch)` that returns true. Batches are double-buffered,
/// so that the serial steps of each function overlap the parallel steps of the other.
template <class Batch>
void process_batches(auto fill, auto consume) {
    Batch current;
    Batch next;
    bool has_batch = fill(current);
    while (has_batch) {
        parallel_for_each(2, [&](std::size_t task) {
            if (task == 0) return consume(current);
            has_batch = fill(next);
        });
        std::swap(current, next);
    }
}

}  // namespace imputiq
