#include "report/load/binned_variants.hpp"

#include <algorithm>
#include <optional>

#include "harmonize/allele_match.hpp"
#include "io/stream/chromosome_cursor.hpp"
#include "io/table/site_table.hpp"
#include "io/table/variants_table.hpp"
#include "util/parallel.hpp"

namespace imputiq {
namespace {

struct LdRow {
    Site site;
    double max_r2 = NAN;
};

RowQueue<LdRow> open_ld(const std::string& path) {
    return SiteTable(path, {{"max_r2"}, 1}).read_rows<LdRow>([](SiteRow&& row) {
        return LdRow{std::move(row.site), row.numbers[0]};
    });
}

/// The rows of both tables in one genomic interval.
struct VariantLdBatch {
    std::string locus;
    RowBatch<VariantScores> variants;
    RowBatch<LdRow> ld;
};

class VariantBatchReader {
public:
    VariantBatchReader(const std::string& variants_path, const std::string& ld_path)
        : variants_(open_variants(variants_path)) {
        if (ld_path.empty()) {
            variants_.allow_any_order();
        } else {
            ld_.emplace([ld_path] { return open_ld(ld_path); });
        }
    }

    std::optional<VariantLdBatch> read_batch() {
        const Site* first = variants_.peek();
        if (first == nullptr) return std::nullopt;
        VariantLdBatch batch{first->format_locus()};
        if (!ld_) {
            batch.variants = variants_.take(rows_per_batch);
            return batch;
        }
        if (first->chrom != chrom_) ld_->start_chromosome(chrom_ = first->chrom);
        std::int64_t last = variants_.peek_position(rows_per_batch);
        if (ld_->next_pos() != no_position) {
            last = std::min(last, ld_->reader().peek_position(rows_per_batch));
            batch.ld = ld_->reader().take_through(last);
        }
        batch.variants = variants_.take_through(last);
        return batch;
    }

private:
    RowQueue<VariantScores> variants_;
    std::optional<ChromosomeCursor<RowQueue<LdRow>>> ld_;
    std::string chrom_;
};

accuracy::AccuracyBins bin_batch(RowBatch<VariantScores> variants, RowBatch<LdRow> ld) {
    accuracy::AccuracyBins bins;
    for (std::int64_t pos = variants.next_pos(); pos != no_position; pos = variants.next_pos()) {
        const std::span<LdRow> ld_rows = ld.take_at(pos);
        for (const VariantScores& scores : variants.take_at(pos)) {
            const auto match = harmonize::find_alleles(scores.site, ld_rows);
            bins.add(scores, match ? std::optional(ld_rows[match.index].max_r2) : std::nullopt);
        }
    }
    return bins;
}

}  // namespace

accuracy::AccuracyBins bin_variants(const std::string& variants_path, const std::string& ld_path,
                                    const BinningProgress& progress) {
    VariantBatchReader reader(variants_path, ld_path);
    accuracy::AccuracyBins bins;
    map_in_order([&] { return reader.read_batch(); },
                 [](VariantLdBatch& batch) {
                     return bin_batch(std::move(batch.variants), std::move(batch.ld));
                 },
                 [&](const VariantLdBatch& batch, const accuracy::AccuracyBins& batch_bins) {
                     bins += batch_bins;
                     if (progress) progress(bins, batch.locus);
                 });
    return bins;
}

}  // namespace imputiq
