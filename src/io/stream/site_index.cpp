#include "io/stream/site_index.hpp"

#include <htslib/tbx.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include "util/error.hpp"
#include "util/limits.hpp"
#include "util/text.hpp"

namespace imputiq {
namespace {

constexpr int finest_bin_bits = 14;
constexpr int tbi_levels = 5;
constexpr int csi_levels = 6;
constexpr std::int64_t tbi_limit = std::int64_t{1} << (finest_bin_bits + 3 * tbi_levels);

}  // namespace

void SiteIndex::HtsIndexDeleter::operator()(hts_idx_t* index) const { hts_idx_destroy(index); }

/// Builds both TBI and CSI, because the maximum position is known only at the end.
void SiteIndex::start() {
    if (csi_) return;
    tbi_.reset(hts_idx_init(0, HTS_FMT_TBI, offset_, finest_bin_bits, tbi_levels));
    csi_.reset(hts_idx_init(0, HTS_FMT_CSI, offset_, finest_bin_bits, csi_levels));
    if (!tbi_ || !csi_) throw std::bad_alloc();
}

void SiteIndex::add_line(std::uint64_t end_offset) {
    if (!line_prefix_.starts_with('#')) {
        start();
        std::string_view remaining = line_prefix_;
        if (const std::string_view chrom = take_until(remaining, '\t'); chrom != chrom_) {
            chrom_ = chrom;
            names_ += chrom_ + '\0';
            ++chrom_index_;
        }
        const std::int64_t start_pos =
            std::clamp<std::int64_t>(parse_integer(take_until(remaining, '\t')).value_or(0), 1,
                                     limits::max_position) -
            1;
        take_until(remaining, '\t');
        const std::int64_t end =
            start_pos + (is_vcf_ ? std::ssize(take_until(remaining, '\t')) : 1);
        if (end > tbi_limit) tbi_.reset();
        for (hts_idx_t* index : {tbi_.get(), csi_.get()}) {
            if (index != nullptr &&
                hts_idx_push(index, chrom_index_, start_pos, end, end_offset, 1) != 0) {
                throw InputError("row " + quote(line_prefix_) +
                                     " is out of order or damaged, so it cannot be indexed",
                                 "Run the step that wrote it again.");
            }
        }
    }
    offset_ = end_offset;
    line_prefix_.clear();
}

void SiteIndex::extend_line(std::string_view text) {
    constexpr std::size_t site_prefix_size = 256;
    for (std::size_t offset = 0; offset < text.size(); offset += site_prefix_size) {
        if (line_prefix_.size() >= site_prefix_size && std::ranges::count(line_prefix_, '\t') >= 4)
            return;
        line_prefix_ += text.substr(offset, site_prefix_size);
    }
}

std::vector<std::size_t> SiteIndex::find_line_ends(std::string_view text) {
    std::vector<std::size_t> ends;
    for (auto offset = text.find('\n'); offset != std::string_view::npos;
         offset = text.find('\n', offset + 1))
        ends.push_back(offset);
    return ends;
}

void SiteIndex::add_block(std::string_view text, std::span<const std::size_t> line_ends,
                          std::uint64_t start, std::uint64_t end) {
    std::size_t offset = 0;
    for (const std::size_t line_end : line_ends) {
        extend_line(text.substr(offset, line_end - offset));
        offset = line_end + 1;
        add_line(offset == text.size() ? end << 16 : start << 16 | offset);
    }
    extend_line(text.substr(offset));
}

void SiteIndex::save(const std::string& path) {
    start();
    hts_idx_t* const index = tbi_ ? tbi_.get() : csi_.get();
    // The preset; the columns of chrom, start and end; the comment character; lines to skip.
    const std::array<std::int32_t, 7> layout{
        is_vcf_ ? TBX_VCF : TBX_GENERIC,         1, 2, is_vcf_ ? 0 : 2, '#', 0,
        static_cast<std::int32_t>(names_.size())};
    std::string metadata(reinterpret_cast<const char*>(layout.data()), sizeof layout);
    metadata += names_;
    errno = 0;
    if (hts_idx_finish(index, offset_) != 0 ||
        hts_idx_set_meta(index, static_cast<std::uint32_t>(metadata.size()),
                         reinterpret_cast<std::uint8_t*>(metadata.data()), 1) != 0 ||
        hts_idx_save_as(index, std::filesystem::absolute(path).c_str(), nullptr,
                        hts_idx_fmt(index)) != 0) {
        throw std::system_error(errno, std::generic_category(),
                                path + ": its index cannot be written");
    }
}

}  // namespace imputiq
