#include "genome/array_sites.hpp"

#include <algorithm>
#include <set>

#include "util/text.hpp"

namespace imputiq {

Site Probe::to_site(const std::string& chrom) const {
    std::string_view alt = alleles;
    const std::string_view ref = take_until(alt, ' ');
    return {chrom, pos, rs_number > 0 ? "rs" + std::to_string(rs_number) : "", std::string(ref),
            std::string(alt)};
}

void ArraySites::add(std::string_view chrom, Probe probe) {
    const auto [entry, is_new] =
        index_by_key_.emplace(get_chromosome_key(chrom), chromosomes_.size());
    if (is_new) chromosomes_.emplace_back();
    probe.end = std::max(probe.end, probe.pos);
    chromosomes_[entry->second].probes.push_back(std::move(probe));
    ++size_;
}

void ArraySites::add_id(std::string_view id) {
    ids_.emplace(to_lower(id), ids_.size());
    ++size_;
}

std::int64_t ArraySites::finalize() {
    const std::size_t added_count = size_;
    size_ = ids_.size();
    const auto get_sort_key = [](const Probe& probe) {
        return std::tie(probe.pos, probe.end, probe.alleles);
    };
    for (ChromosomeProbes& chromosome : chromosomes_) {
        auto& probes = chromosome.probes;
        std::ranges::sort(probes, {}, get_sort_key);
        probes.erase(std::ranges::unique(probes, {}, get_sort_key).begin(), probes.end());
        for (const Probe& probe : probes) {
            chromosome.max_length = std::max(chromosome.max_length, probe.end - probe.pos);
        }
        chromosome.first_index = size_;
        size_ += probes.size();
    }
    const auto names = get_chromosome_keys();
    const std::set<std::string> listed_keys(names.begin(), names.end());
    std::set<std::string> keys{"X", "Y", "XY", "MT", "23", "24", "25", "26"};
    keys.insert(listed_keys.begin(), listed_keys.end());
    for (const auto& key : keys) {
        for (const auto& match : find_matching_chromosomes(key, listed_keys)) {
            indices_by_alias_[key].push_back(index_by_key_.at(match));
        }
    }
    return static_cast<std::int64_t>(added_count - size_);
}

std::vector<std::string> ArraySites::get_chromosome_keys() const {
    return std::ranges::to<std::vector>(std::views::keys(index_by_key_));
}

std::span<const std::size_t> ArraySites::find_chromosome_indices(std::string_view name) const {
    const auto iterator = indices_by_alias_.find(get_chromosome_key(name));
    if (iterator == indices_by_alias_.end()) return {};
    return iterator->second;
}

std::optional<std::size_t> ArraySites::find(const Site& site, ProbePredicate matches) const {
    for (std::string_view rest = site.id; is_id_list() && !rest.empty();) {
        const auto iterator = ids_.find(to_lower(take_until(rest, ';')));
        if (iterator != ids_.end()) return iterator->second;
    }
    for (const std::size_t index : find_chromosome_indices(site.chrom)) {
        const auto& [probes, first_index, max_length] = chromosomes_[index];
        auto probe = std::ranges::lower_bound(probes, site.pos - max_length, {}, &Probe::pos);
        for (; probe != probes.end() && probe->pos <= site.pos; ++probe) {
            if (probe->end >= site.pos && matches(*probe, site))
                return first_index + static_cast<std::size_t>(probe - probes.begin());
        }
    }
    return std::nullopt;
}

std::vector<const Probe*> ArraySites::find_probes_in(std::string_view chrom, std::int64_t first,
                                                     std::int64_t last) const {
    std::vector<const Probe*> selected;
    for (const std::size_t index : find_chromosome_indices(chrom)) {
        const auto& probes = chromosomes_[index].probes;
        auto probe = std::ranges::lower_bound(probes, first, {}, &Probe::pos);
        for (; probe != probes.end() && probe->pos <= last; ++probe) selected.push_back(&*probe);
    }
    return selected;
}

}  // namespace imputiq
