#include "haplotype/window.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace imputiq::haplotype {
namespace {

constexpr std::size_t max_core_variants = 50'000;
constexpr std::size_t max_core_markers = 3'000;
constexpr double max_core_cm = 30;
constexpr std::size_t max_flank_markers = 250;
constexpr double max_flank_cm = 10;

}  // namespace

HaplotypeLayout::HaplotypeLayout(std::size_t sample_count, ConstBits haploid) {
    for (std::size_t sample = 0; sample < sample_count; ++sample) {
        const bool is_haploid = !haploid.empty() && test_bit(haploid, sample);
        samples.push_back({static_cast<std::uint32_t>(haplotype_count), is_haploid ? 1U : 2U});
        haplotype_count += samples.back().count;
    }
}

MinorAlleles::MinorAlleles(const Genotypes& calls, const HaplotypeLayout& layout) {
    const AlleleCount alleles = calls.count_alleles();
    is_alt = !alleles.is_alt_major();
    count = static_cast<std::uint32_t>(alleles.minor());
    const bool is_sparse = count * word_bits <= layout.haplotype_count;
    if (is_sparse) {
        carriers.reserve(count);
    } else {
        carrier_bits.resize(count_words(layout.haplotype_count));
    }
    for (std::size_t word = 0; word < calls.word_count(); ++word) {
        const Word inverted = is_alt ? 0 : get_valid_bits(word, calls.size());
        const std::array planes{calls.first()[word] ^ inverted,
                                (calls.second()[word] ^ inverted) & ~calls.haploid()[word]};
        for (std::uint32_t plane = 0; plane < 2; ++plane) {
            for_each_bit(planes[plane], word, [&](std::size_t sample) {
                const std::uint32_t haplotype = layout.samples[sample].first + plane;
                is_sparse ? carriers.push_back(haplotype) : set_bit(carrier_bits, haplotype);
            });
        }
    }
}

void MinorAlleles::toggle_carriers(Block bit, std::span<Block> row) const {
    for (const std::uint32_t haplotype : carriers) row[haplotype] ^= bit;
    for_each_bit(carrier_bits, [&](std::size_t haplotype) { row[haplotype] ^= bit; });
}

void WindowBuffer::add_variant(std::shared_ptr<Variant> variant) {
    const bool is_in_core =
        core_size_ == pending_.size() && core_size_ < max_core_variants &&
        core_marker_count_ < max_core_markers &&
        (pending_.empty() || variant->position_cm - pending_.front()->position_cm < max_core_cm);
    if (is_in_core) ++core_size_;
    if (variant->is_marker) ++(is_in_core ? core_marker_count_ : flank_marker_count_);
    pending_.push_back(std::move(variant));
}

bool WindowBuffer::is_full() const {
    return core_size_ < pending_.size() &&
           (flank_marker_count_ >= max_flank_markers || pending_.size() >= 2 * max_core_variants ||
            pending_.back()->position_cm - pending_[core_size_ - 1]->position_cm > max_flank_cm);
}

void WindowBuffer::take_window(Window& window) {
    // At the end of the stream, a remainder no larger than a flank joins the last window.
    const std::size_t size = is_full() ? core_size_ : pending_.size();
    window.variants.assign(pending_.begin(), pending_.begin() + static_cast<std::ptrdiff_t>(size));
    window.markers.assign(left_flank_.begin(), left_flank_.end());
    window.left_flank_size = left_flank_.size();
    window.right_flank_size = size < pending_.size() ? flank_marker_count_ : 0;
    for (std::size_t index = 0; index < pending_.size(); ++index) {
        if (!pending_[index]->is_marker) continue;
        window.markers.push_back(pending_[index]);
        if (index < size) left_flank_.push_back(pending_[index]);
    }
    while (
        left_flank_.size() > max_flank_markers ||
        (!left_flank_.empty() &&
         window.variants.back()->position_cm - left_flank_.front()->position_cm > max_flank_cm)) {
        left_flank_.pop_front();
    }
    restart_after(size);
}

void WindowBuffer::remove_markers(const std::function<bool(const Site&)>& is_removed) {
    for (const auto& variant : pending_)
        variant->is_marker = variant->is_marker && !is_removed(variant->site);
    restart_after(0);
}

void WindowBuffer::restart_after(std::size_t count) {
    const auto buffered = std::exchange(pending_, {});
    core_size_ = core_marker_count_ = flank_marker_count_ = 0;
    for (std::size_t index = count; index < buffered.size(); ++index) add_variant(buffered[index]);
}

}  // namespace imputiq::haplotype
