#include "util/parallel.hpp"

#include <tbb/parallel_for.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <algorithm>

namespace imputiq {

std::size_t get_thread_count() {
    return static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
}

std::size_t get_batch_scale() { return get_thread_count() == 1 ? 1 : 2 + get_thread_count() / 16; }

std::size_t get_thread_index() {
    return static_cast<std::size_t>(std::max(0, tbb::this_task_arena::current_thread_index()));
}

void parallel_for_each(std::size_t size, const std::function<void(std::size_t)>& work) {
    tbb::parallel_for(std::size_t{0}, size, work, tbb::simple_partitioner{});
}

void parallel_for_ranges(std::size_t size, std::size_t grain_size,
                         const std::function<void(std::size_t, std::size_t)>& work) {
    parallel_for_each((size + grain_size - 1) / grain_size, [&](std::size_t range_index) {
        work(range_index * grain_size, std::min(size, (range_index + 1) * grain_size));
    });
}

void run_pipeline(std::size_t slot_count, const std::function<bool(std::size_t)>& produce,
                  const std::function<void(std::size_t)>& work,
                  const std::function<void(std::size_t)>& consume) {
    std::size_t produced_count = 0;
    const auto input_filter = [&](tbb::flow_control& control) {
        const std::size_t slot = produced_count++ % slot_count;
        if (!produce(slot)) control.stop();
        return slot;
    };
    const auto work_filter = [&](std::size_t slot) {
        work(slot);
        return slot;
    };
    using Mode = tbb::filter_mode;
    tbb::parallel_pipeline(
        slot_count, tbb::make_filter<void, std::size_t>(Mode::serial_in_order, input_filter) &
                        tbb::make_filter<std::size_t, std::size_t>(Mode::parallel, work_filter) &
                        tbb::make_filter<std::size_t, void>(Mode::serial_in_order, consume));
}

struct BackgroundTask::BackgroundTaskState {
    // Isolated, because the task outlives the parallel loop that started it.
    tbb::task_group_context context{tbb::task_group_context::isolated};
    tbb::task_group group{context};
    std::exception_ptr error;
};

BackgroundTask::BackgroundTask() : state_(std::make_unique<BackgroundTaskState>()) {}

BackgroundTask::~BackgroundTask() {
    state_->group.cancel();
    state_->group.wait();
}

void BackgroundTask::start(std::function<void()> work) {
    if (get_thread_count() == 1) return work();  // Its data are still in cache.
    state_->group.run([state = state_.get(), work = std::move(work)] {
        try {
            // Without isolation, a waiting thread could steal a task that depends on this one.
            tbb::this_task_arena::isolate(work);
        } catch (...) {
            state->error = std::current_exception();
        }
    });
}

void BackgroundTask::finish() {
    state_->group.wait();
    if (state_->error) std::rethrow_exception(std::exchange(state_->error, nullptr));
}

}  // namespace imputiq
