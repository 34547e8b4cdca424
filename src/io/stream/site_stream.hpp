#pragma once

#include <algorithm>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "genome/site.hpp"
#include "io/stream/decoded_queue.hpp"
#include "util/counts.hpp"

namespace imputiq {

/// Why a reader skips a site.
enum class SkipReason : std::uint8_t {
    none,
    outside_region,
    unplaced,
    symbolic_allele,
    not_selected,
    failed_filter,
    duplicate,
    conflicting_duplicate,
    reference_block
};

const std::string& get_skip_reason_name(SkipReason skip);

/// Which sites a reader decodes, and where it counts the others.
struct SiteFilter {
    Region region;
    std::function<bool(const Site&)> is_selected;  ///< Must be thread-safe; empty selects all.
    std::string not_selected_reason = "unwanted";
    Counts* skipped = nullptr;

    /// Normalises the alleles, and returns the reason to skip the site, if any.
    SkipReason classify_site(Site& site) const;
};

/// One decoded biallelic record. Allele trimming can move a site past `original_pos`.
template <class Record>
struct DecodedRecord {
    Record record;
    std::int64_t original_pos = 0;
    SkipReason skip = SkipReason::none;
};

struct SkippedSite {
    Site site;
    SkipReason reason = SkipReason::none;
};

/// All records of a file at one position.
template <class Record>
struct PositionRecords {
    std::vector<Record> records;
    std::vector<SkippedSite> skipped;
    std::vector<Record> reference_blocks;  ///< gVCF blocks that start here; also in `skipped`.

    void clear() {
        records.clear();
        skipped.clear();
        reference_blocks.clear();
    }
};

/// Throws InputError at the first record that is out of order.
class SortOrderValidator {
public:
    void validate_position(const std::string& path, const std::string& chrom, std::int64_t pos);

private:
    std::string chrom_;
    std::int64_t pos_ = 0;
    std::set<std::string> visited_chromosomes_;
};

/// Decoded records by position: in order after trimming, with identical duplicates collapsed and
/// conflicting ones skipped. `Record` has a `site` and `same_data(other)`.
template <class Record>
class SiteStream {
public:
    SiteStream(DecodedQueue<DecodedRecord<Record>> queue, const SiteFilter& filter)
        : queue_(std::move(queue)),
          skip_counts_(filter.skipped),
          not_selected_reason_(filter.not_selected_reason) {}

    /// A site of the next position, valid until `next`; null at the end.
    const Site* peek() {
        for (auto* item = queue_.front(); item != nullptr && is_before_or_at_pending(*item);
             item = queue_.front()) {
            order_.validate_position(queue_.path(), item->record.site.chrom, item->original_pos);
            auto insertion_point = pending_.end();
            while (insertion_point != pending_.begin() &&
                   insertion_point[-1].record.site.pos > item->record.site.pos) {
                --insertion_point;
            }
            pending_.insert(insertion_point, std::move(*item));
            queue_.pop();
        }
        return pending_.empty() ? nullptr : &pending_.front().record.site;
    }

    bool next(PositionRecords<Record>& position) {
        position.clear();
        if (peek() == nullptr) return false;
        const std::int64_t pos = pending_.front().record.site.pos;
        const auto end = std::ranges::find_if(
            pending_, [pos](const auto& item) { return item.record.site.pos != pos; });
        if (end - pending_.begin() > 1) mark_duplicates(end);
        for (auto item = pending_.begin(); item != end; ++item) {
            if (item->skip == SkipReason::none) {
                position.records.push_back(std::move(item->record));
                continue;
            }
            if constexpr (requires { item->record.block_end; }) {
                if (item->record.block_end > 0) position.reference_blocks.push_back(item->record);
            }
            position.skipped.push_back({std::move(item->record.site), item->skip});
            if (skip_counts_ != nullptr) ++(*skip_counts_)[get_reason_name(item->skip)];
        }
        pending_.erase(pending_.begin(), end);
        return true;
    }

    [[nodiscard]] const std::string& get_reason_name(SkipReason skip) const {
        return skip == SkipReason::not_selected ? not_selected_reason_ : get_skip_reason_name(skip);
    }

private:
    using PendingRecords = std::vector<DecodedRecord<Record>>;

    /// Whether `item` could still belong at or before the first pending position.
    [[nodiscard]] bool is_before_or_at_pending(const DecodedRecord<Record>& item) const {
        if (pending_.empty()) return true;
        const Site& first = pending_.front().record.site;
        return item.original_pos <= first.pos && item.record.site.chrom == first.chrom;
    }

    /// Also sorts the records by allele, so that their order does not depend on the file's.
    void mark_duplicates(typename PendingRecords::iterator end) {
        const auto get_allele_key = [](const DecodedRecord<Record>& item) {
            return std::tie(item.skip, item.record.site.ref, item.record.site.alt);
        };
        std::ranges::stable_sort(pending_.begin(), end, {}, get_allele_key);
        for (auto first = pending_.begin(); first != end && first->skip == SkipReason::none;) {
            const auto last = std::find_if(first, end, [&](const auto& item) {
                return get_allele_key(item) != get_allele_key(*first);
            });
            const bool are_identical = std::all_of(first + 1, last, [&](const auto& item) {
                return item.record.has_same_data(first->record);
            });
            for (first += are_identical ? 1 : 0; first != last; ++first) {
                first->skip =
                    are_identical ? SkipReason::duplicate : SkipReason::conflicting_duplicate;
            }
        }
    }

    DecodedQueue<DecodedRecord<Record>> queue_;
    Counts* skip_counts_;
    std::string not_selected_reason_;
    SortOrderValidator order_;
    PendingRecords pending_;
};

}  // namespace imputiq
