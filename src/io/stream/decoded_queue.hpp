#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/stream/record_chunks.hpp"
#include "util/error.hpp"
#include "util/parallel.hpp"

namespace imputiq {

/// The items decoded from a file's records, in file order. Idle threads decode the next batch while
/// the caller consumes this one, so the data that `decode` reads must outlive the queue unchanged.
template <class Item>
class DecodedQueue {
public:
    using DecodeFunction = std::function<void(std::string_view record, std::vector<Item>& output)>;

    DecodedQueue(RecordChunks chunks, DecodeFunction decode)
        : prefetcher_(std::make_unique<Prefetcher>(std::move(chunks), std::move(decode))) {}

    /// The next item, or null at the end.
    Item* front() {
        while (chunk_index_ == batch_.size() || item_index_ == batch_[chunk_index_].items.size()) {
            item_index_ = 0;
            if (chunk_index_ < batch_.size()) {
                ++chunk_index_;
            } else if (!load_next_batch()) {
                return nullptr;
            }
        }
        return &batch_[chunk_index_].items[item_index_];
    }
    void pop() { ++item_index_; }

    [[nodiscard]] const std::string& path() const { return prefetcher_->chunks.path(); }

private:
    /// Aligned to a cache line, to avoid false sharing between decoding threads.
    struct alignas(64) ChunkItems {
        std::vector<Item> items;
    };
    using ChunkBatch = std::vector<ChunkItems>;

    struct Prefetcher {
        Prefetcher(RecordChunks source, DecodeFunction decoder)
            : chunks(std::move(source)), decode(std::move(decoder)) {}

        /// Leaves `out` empty at the end of the file.
        void read(ChunkBatch& output) {
            output.resize(chunks.get_batch_size());
            for (ChunkItems& chunk : output) chunk.items.clear();
            const bool has_more =
                chunks.read_batch([&](std::size_t chunk, std::string_view record) {
                    run_with_error_location(chunks.path(),
                                            [&] { decode(record, output[chunk].items); });
                });
            if (!has_more) output.clear();
        }

        RecordChunks chunks;
        DecodeFunction decode;
        ChunkBatch batch;
        BackgroundTask read_task;  ///< Declared last, so that it is joined first.
    };

    bool load_next_batch() {
        const bool is_first_batch = batch_.empty();
        if (is_prefetching_) {
            prefetcher_->read_task.finish();
            std::swap(batch_, prefetcher_->batch);
        } else {
            prefetcher_->read(batch_);
        }
        chunk_index_ = 0;
        // Prefetching starts at the second batch, to bound the memory of a file that is only open.
        is_prefetching_ = !is_first_batch && !batch_.empty() && get_thread_count() > 1;
        if (is_prefetching_)
            prefetcher_->read_task.start(
                [prefetcher = prefetcher_.get()] { prefetcher->read(prefetcher->batch); });
        return !batch_.empty();
    }

    std::unique_ptr<Prefetcher> prefetcher_;
    bool is_prefetching_ = false;
    ChunkBatch batch_;
    std::size_t chunk_index_ = 0;
    std::size_t item_index_ = 0;
};

}  // namespace imputiq
