#include "ancestry/input/panel_source.hpp"

#include <algorithm>
#include <cmath>

#include "harmonize/alignment.hpp"
#include "harmonize/strand.hpp"
#include "util/ranges.hpp"

namespace imputiq::ancestry {

PanelSource::PanelSource(const AncestrySettings& settings, const AncestryStudy& study)
    : settings_(settings), study_(study) {
    if (settings.reference.empty()) return;
    cursor_.emplace([&settings, &study] {
        GenotypeReader reader(settings.reference, {.sites = {Region::parse(settings.region)},
                                                   .pass_only = settings.pass_only,
                                                   .is_panel = true,
                                                   .open_file_count = 2});
        reader.select_samples(study.reference_samples);
        return reader;
    });
}

bool PanelSource::start_chromosome(const std::string& name, harmonize::SiteSample& site_sample) {
    site_sample.name = cursor_ ? settings_.reference : settings_.frequencies;
    if (!cursor_) {
        remaining_rows_ = study_.frequencies->get_rows(name);
        return !remaining_rows_.empty();
    }
    cursor_->start_chromosome(name);
    site_sample.contig_lengths = cursor_->reader().header().contig_lengths;
    site_sample.declared_build = cursor_->reader().header().declared_build;
    return cursor_->next_pos() != no_position;
}

bool PanelSource::advance_to(const std::string& chrom, std::int64_t pos,
                             harmonize::SiteOverlap& overlap) {
    bool is_present = false;
    const auto add_to_overlap = [&](const auto& records) {
        for (const auto& record : records) {
            if (record.site.alt != ".") overlap.add_right(chrom, record.site);
        }
    };
    while (cursor_ && cursor_->next_pos() <= pos) {
        is_present = cursor_->next_pos() == pos;
        cursor_->read(position_);
        add_to_overlap(position_.records);
    }
    while (!remaining_rows_.empty() && remaining_rows_.front().site.pos <= pos) {
        const std::int64_t row_pos = remaining_rows_.front().site.pos;
        is_present = row_pos == pos;
        current_rows_ = {remaining_rows_.begin(),
                         std::ranges::find_if(remaining_rows_, [row_pos](const auto& row) {
                             return row.site.pos != row_pos;
                         })};
        remaining_rows_ = remaining_rows_.subspan(current_rows_.size());
        add_to_overlap(current_rows_);
    }
    return is_present;
}

harmonize::SiteMatch PanelSource::match(const Site& site) const {
    return cursor_ ? harmonize::find_alleles(site, position_.records)
                   : harmonize::find_alleles(site, current_rows_);
}

bool PanelSource::has_reference_conflict(const Site& site) const {
    return cursor_ ? harmonize::has_reference_conflict(site, position_.records)
                   : harmonize::has_reference_conflict(site, current_rows_);
}

const Site& PanelSource::get_site(harmonize::SiteMatch match) const {
    return cursor_ ? position_.records[match.index].site : current_rows_[match.index].site;
}

double PanelSource::store_record(harmonize::SiteMatch match, ChromosomeData& chromosome,
                                 harmonize::PloidyDetector& ploidy) {
    if (cursor_) {
        Genotypes& calls = position_.records[match.index].calls;
        ploidy.add_panel(calls, get_site(match).pos);
        if (is_swapped(match.alleles)) calls.swap_alleles();
        chromosome.reference->add(calls);
        return harmonize::compute_alt_frequency(calls.count_alleles());
    }
    const auto haplotype_count = static_cast<float>(settings_.frequency_haplotypes);
    double frequency_sum = 0;
    int frequency_count = 0;
    for (std::size_t k = 0; k < study_.ancestry_names.size(); ++k) {
        const std::size_t column =
            find_index(study_.frequencies->names(), study_.ancestry_names[k]);
        float alt = study_.sampled[k] ? current_rows_[match.index].frequencies[column] : NAN;
        if (is_swapped(match.alleles)) alt = 1 - alt;
        chromosome.model_input.panel_counts.push_back(
            std::isnan(alt) ? AlleleCounts{}
                            : AlleleCounts{haplotype_count * (1 - alt), haplotype_count * alt});
        if (std::isnan(alt)) continue;
        frequency_sum += alt;
        ++frequency_count;
    }
    return frequency_count > 0 ? frequency_sum / frequency_count : NAN;
}

void PanelSource::finish() {
    if (cursor_) cursor_->finish();
}

}  // namespace imputiq::ancestry
