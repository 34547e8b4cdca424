#pragma once

#include <functional>
#include <set>
#include <string>

#include "io/stream/site_stream.hpp"

namespace imputiq {

/// Reads a sorted file by chromosome, in any chromosome order and naming convention. Seeking to a
/// previous chromosome reopens the file. `Reader` can peek, skip a chromosome and, for `read`,
/// return the next position.
template <class Reader>
class ChromosomeCursor {
public:
    /// `open` returns a new reader of the file, which must not count skipped sites itself.
    explicit ChromosomeCursor(std::function<Reader()> open_reader)
        : open_reader_(std::move(open_reader)), reader_(open_reader_()) {}

    Reader& reader() { return reader_; }

    /// Seeks to the start of a chromosome; if the file lacks it, next_pos() is no_position.
    void start_chromosome(std::string_view name) {
        if (next_pos() != no_position) skip_chromosome();
        chrom_.clear();
        const std::string key = get_chromosome_key(name);
        if (seek(key)) return;
        const auto aliases = find_matching_chromosomes(key, visited_keys_);
        if (!aliases.empty()) seek(aliases.front());
    }

    /// Seeks to the start of the chromosome whose name in the file is exactly `name`, which must
    /// exist. It reads no further than that chromosome.
    void start_exact_chromosome(const std::string& name) {
        if (visited_keys_.contains(get_chromosome_key(name)))
            *this = ChromosomeCursor(open_reader_);
        while (reader_.peek() != nullptr && reader_.peek()->chrom != name) skip_chromosome();
        visited_keys_.insert(get_chromosome_key(chrom_ = name));
    }

    /// The next position on that chromosome, or no_position.
    std::int64_t next_pos() {
        const Site* site = chrom_.empty() ? nullptr : reader_.peek();
        return site != nullptr && site->chrom == chrom_ ? site->pos : no_position;
    }

    /// Reads the position of next_pos.
    void read(auto& position) { reader_.next(position); }

    /// Discards the records before `pos`, and reads those at `pos`, if any.
    void read_at(std::int64_t pos, auto& position) {
        while (next_pos() < pos) read(position);
        position.clear();
        if (next_pos() == pos) read(position);
    }

    /// Reads to the end, and counts the sites of each chromosome that was never started.
    Counts finish() {
        while (!has_reached_end_ && reader_.peek() != nullptr) skip_chromosome();
        Counts unused_site_counts = skipped_site_counts_;
        std::erase_if(unused_site_counts,
                      [&](const auto& entry) { return started_keys_.contains(entry.first); });
        return unused_site_counts;
    }

private:
    bool seek(const std::string& key) {
        if (has_reached_end_ && !visited_keys_.contains(key)) return false;
        for (int attempt = 0; attempt < 2; ++attempt) {
            for (; reader_.peek() != nullptr; skip_chromosome()) {
                if (get_chromosome_key(reader_.peek()->chrom) != key) continue;
                chrom_ = reader_.peek()->chrom;
                visited_keys_.insert(key);
                started_keys_.insert(key);
                return true;
            }
            has_reached_end_ = true;
            if (!visited_keys_.contains(key)) break;
            reader_ = open_reader_();
        }
        return false;
    }

    /// Skips the remainder of the reader's current chromosome.
    void skip_chromosome() {
        const std::string key = get_chromosome_key(reader_.peek()->chrom);
        skipped_site_counts_[key] = reader_.skip_chromosome();
        visited_keys_.insert(key);
    }

    std::function<Reader()> open_reader_;
    Reader reader_;
    std::string chrom_;  ///< The name in the file; empty if the chromosome is absent.
    std::set<std::string> visited_keys_;
    std::set<std::string> started_keys_;
    Counts skipped_site_counts_;
    bool has_reached_end_ = false;
};

}  // namespace imputiq
