#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <iterator>
#include <span>
#include <string>
#include <vector>

#include "genome/site.hpp"
#include "io/stream/decoded_queue.hpp"
#include "io/stream/site_stream.hpp"
#include "util/limits.hpp"

namespace imputiq {

/// Large enough to amortise a task's overhead, and small enough to stay in cache.
inline constexpr std::size_t rows_per_batch = 2048;

/// Consecutive rows of a table that are on one chromosome and sorted. `Row` has a `site`.
template <class Row>
using RowRun = std::vector<Row>;

/// Adds the next row of the file to the last run, or starts another.
template <class Row>
void append_to_runs(std::vector<RowRun<Row>>& runs, Row row) {
    constexpr std::size_t max_run_size = 128;
    const Site* last_site = runs.empty() ? nullptr : &runs.back().back().site;
    if (last_site != nullptr &&
        (last_site->pos > row.site.pos || last_site->chrom != row.site.chrom)) {
        runs.emplace_back();
    } else if (last_site == nullptr || runs.back().size() == max_run_size) {
        runs.emplace_back().reserve(max_run_size);
    }
    runs.back().push_back(std::move(row));
}

/// Rows taken from a RowQueue, for one thread to iterate over.
template <class Row>
class RowBatch {
public:
    void append(RowRun<Row> run) {
        if (runs_.empty() || runs_.back().back().site.pos != run.front().site.pos) {
            runs_.push_back(std::move(run));
        } else {  // The rows of one position stay contiguous.
            std::ranges::move(run, std::back_inserter(runs_.back()));
        }
    }

    [[nodiscard]] std::int64_t next_pos() const {
        return run_index_ < runs_.size() ? runs_[run_index_][row_index_].site.pos : no_position;
    }

    /// Skips the rows before `pos`, and returns those at `pos`.
    std::span<Row> take_at(std::int64_t pos) {
        while (next_pos() < pos) advance(1);
        if (next_pos() != pos) return {};
        const std::span<Row> remaining = std::span(runs_[run_index_]).subspan(row_index_);
        std::size_t count = 1;
        while (count < remaining.size() && remaining[count].site.pos == pos) ++count;
        advance(count);
        return remaining.first(count);
    }

private:
    void advance(std::size_t row_count) {
        row_index_ += row_count;
        if (row_index_ < runs_[run_index_].size()) return;
        ++run_index_;
        row_index_ = 0;
    }

    std::vector<RowRun<Row>> runs_;
    std::size_t run_index_ = 0;
    std::size_t row_index_ = 0;
};

/// Partitions a table into row batches. It inspects only the ends of runs, so one thread can supply
/// many workers. The batch boundaries do not depend on how the rows were decoded.
template <class Row>
class RowQueue {
public:
    explicit RowQueue(DecodedQueue<RowRun<Row>> runs) : source_(std::move(runs)) {}

    /// For a caller that only uses `take`. Otherwise unsorted rows are rejected.
    void allow_any_order() { requires_sorted_ = false; }

    /// The site of the next row; null at the end.
    const Site* peek() { return has_run(0) ? &runs_.front().front().site : nullptr; }

    /// The position `row_count` rows further on the next row's chromosome, or limits::position.
    std::int64_t peek_position(std::size_t row_count) {
        for (std::size_t run = 0; has_run_on_chromosome(run); row_count -= runs_[run++].size()) {
            if (row_count < runs_[run].size()) return runs_[run][row_count].site.pos;
        }
        return limits::max_position;
    }

    /// The next `row_count` rows, or all remaining rows.
    RowBatch<Row> take(std::size_t row_count) {
        RowBatch<Row> row_batch;
        for (; has_run(0) && runs_.front().size() <= row_count; runs_.pop_front()) {
            row_count -= runs_.front().size();
            row_batch.append(std::move(runs_.front()));
        }
        if (row_count > 0 && has_run(0)) {
            RowRun<Row>& run = runs_.front();
            const auto split_point = run.begin() + static_cast<std::ptrdiff_t>(row_count);
            row_batch.append(
                {std::make_move_iterator(run.begin()), std::make_move_iterator(split_point)});
            run.erase(run.begin(), split_point);
        }
        return row_batch;
    }

    /// The rows of the next row's chromosome, up to and including those at `pos`.
    RowBatch<Row> take_through(std::int64_t pos) {
        std::size_t row_count = 0;
        for (std::size_t run = 0; has_run_on_chromosome(run); ++run) {
            const auto first_after = std::ranges::upper_bound(
                runs_[run], pos, {}, [](const Row& row) { return row.site.pos; });
            row_count += static_cast<std::size_t>(first_after - runs_[run].begin());
            if (first_after != runs_[run].end()) break;
        }
        return take(row_count);
    }

    /// Skips the remainder of the next row's chromosome, and returns the number of rows.
    std::int64_t skip_chromosome() {
        const std::string chrom = peek()->chrom;
        std::int64_t row_count = 0;
        for (; peek() != nullptr && peek()->chrom == chrom; runs_.pop_front())
            row_count += std::ssize(runs_.front());
        return row_count;
    }

private:
    bool has_run(std::size_t index) {
        for (; runs_.size() <= index && source_.front() != nullptr; source_.pop()) {
            const RowRun<Row>& run = runs_.emplace_back(std::move(*source_.front()));
            if (!requires_sorted_) continue;
            for (const Site* site : {&run.front().site, &run.back().site})
                order_.validate_position(source_.path(), site->chrom, site->pos);
        }
        return index < runs_.size();
    }

    bool has_run_on_chromosome(std::size_t index) {
        return has_run(index) && runs_[index].front().site.chrom == peek()->chrom;
    }

    DecodedQueue<RowRun<Row>> source_;
    std::deque<RowRun<Row>> runs_;
    bool requires_sorted_ = true;
    SortOrderValidator order_;
};

}  // namespace imputiq
