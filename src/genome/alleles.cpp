#include "genome/alleles.hpp"

#include <algorithm>

namespace imputiq {
namespace {

bool uppercase_bases(std::string& allele) {
    for (char& base : allele) {
        if (base >= 'a' && base <= 'z') base = static_cast<char>(base - 'a' + 'A');
    }
    return !allele.empty() && std::ranges::all_of(allele, [](char base) {
        return base != complement_base(base) || base == 'N';
    });
}

}  // namespace

char complement_base(char base) {
    switch (base) {
        case 'A':
            return 'T';
        case 'C':
            return 'G';
        case 'G':
            return 'C';
        case 'T':
            return 'A';
        default:
            return base;
    }
}

bool normalise_alleles(Site& site) {
    if (!uppercase_bases(site.ref)) return false;
    if (site.alt == ".") return true;
    if (!uppercase_bases(site.alt) || site.alt == site.ref) return false;
    const auto count_trimmable_bases = [&] {
        return std::min(site.ref.size(), site.alt.size()) - 1;
    };
    while (count_trimmable_bases() > 0 && site.ref.back() == site.alt.back()) {
        site.ref.pop_back();
        site.alt.pop_back();
    }
    std::size_t prefix_length = 0;
    while (prefix_length < count_trimmable_bases() &&
           site.ref[prefix_length] == site.alt[prefix_length])
        ++prefix_length;
    site.ref.erase(0, prefix_length);
    site.alt.erase(0, prefix_length);
    site.pos += static_cast<std::int64_t>(prefix_length);
    return true;
}

bool is_strand_ambiguous(const Site& site) {
    return site.is_snp() && complement_base(site.ref[0]) == site.alt[0];
}

}  // namespace imputiq
