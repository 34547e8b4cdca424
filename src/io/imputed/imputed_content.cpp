#include "io/imputed/imputed_content.hpp"

#include <algorithm>
#include <vector>

#include "io/imputed/record_search.hpp"

namespace imputiq {
namespace {

bool has_fractional_probability(const ImputedRecord& record) {
    return std::ranges::any_of(record.sparse_entries, [](const SamplePosterior& entry) {
        return (entry.posterior.one_alt | entry.posterior.two_alts) % probability_one != 0;
    });
}

}  // namespace

ImputedContent detect_content(const std::string& path, const ImputedFormat& format) {
    constexpr std::size_t max_record_count = 2'000;
    // A few well-imputed records can have only probabilities of 0 and 1 by chance.
    constexpr std::size_t min_hard_call_record_count = 100;
    ImputedContent content = ImputedContent::unknown;
    std::size_t record_count = 0;
    const auto is_informative = [&](std::string_view bytes) {
        std::vector<DecodedRecord<ImputedRecord>> items;
        format.decode(bytes, {}, items);
        ++record_count;
        for (const auto& item : items) {
            if (has_fractional_probability(item.record)) content = ImputedContent::probabilities;
            if (item.record.dosage_only) content = ImputedContent::dosages;
        }
        return content != ImputedContent::unknown;
    };
    if (search_records(path, format, is_informative, max_record_count)) return content;
    return record_count > min_hard_call_record_count ? ImputedContent::hard_calls : content;
}

void apply_content(ImputedContent content, ImputedRecord& record) {
    if (content == ImputedContent::unknown) return;
    if (content == ImputedContent::dosages) record.dosage_only |= record.hard_calls_only;
    record.hard_calls_only = content == ImputedContent::hard_calls && !record.dosage_only &&
                             !has_fractional_probability(record);
}

}  // namespace imputiq
