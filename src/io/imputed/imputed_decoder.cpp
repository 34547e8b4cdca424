#include "io/imputed/imputed_decoder.hpp"

#include <htslib/vcf.h>

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "io/imputed/field_scanner.hpp"
#include "util/text.hpp"

namespace imputiq {
namespace {

/// The location of each PosteriorField in a record, if it is present.
template <class Location>
class FieldLocations {
public:
    explicit FieldLocations(auto find_location) {
        for (std::size_t index = 0; index < locations_.size(); ++index) {
            locations_[index] = find_location(posterior_field_names[index]);
            present_[index] = locations_[index].has_value();
        }
    }

    const std::optional<Location>& operator[](PosteriorField field) const {
        return locations_[static_cast<std::size_t>(field)];
    }
    [[nodiscard]] PosteriorFieldSet get_present() const { return present_; }

    /// The most informative field; throws if there is none.
    [[nodiscard]] PosteriorField find_best_field(auto get_format_keys) const {
        const auto match = std::ranges::find_if(locations_, &std::optional<Location>::has_value);
        if (match - locations_.begin() > static_cast<int>(PosteriorField::gt)) {
            throw InputError(
                "FORMAT has no genotype field (found: " + quote(get_format_keys()) + ")",
                "Impute again with probabilities (Beagle: gp=true; Minimac4: -f GT,GP).");
        }
        return static_cast<PosteriorField>(match - locations_.begin());
    }

private:
    std::array<std::optional<Location>, posterior_field_names.size()> locations_;
    PosteriorFieldSet present_;
};

class TextFields : public SampleFields {
public:
    TextFields(std::string_view text, const FieldLocations<std::size_t>& locations,
               std::size_t allele_count)
        : SampleFields(locations.get_present()),
          text_(text),
          locations_(&locations),
          allele_count_(allele_count) {}

    [[nodiscard]] std::optional<AlleleCall> get_call() const override {
        const std::string_view text = get_subfield(PosteriorField::gt);
        return text.empty() ? std::nullopt : std::optional(parse_allele_call(text, allele_count_));
    }

    [[nodiscard]] bool has_single_allele() const override {
        return !get_subfield(PosteriorField::gt).empty() &&
               get_subfield(PosteriorField::gt).find_first_of("/|") == std::string_view::npos;
    }

private:
    [[nodiscard]] FieldValues read_values(PosteriorField field) const override {
        return parse_field_values(get_subfield(field), *this);
    }

    [[nodiscard]] std::string_view get_subfield(PosteriorField field) const {
        const auto& location = (*locations_)[field];
        return location ? get_sample_subfield(text_, *location) : std::string_view();
    }

    std::string_view text_;
    const FieldLocations<std::size_t>* locations_;
    std::size_t allele_count_;
};

class BinaryFields : public SampleFields {
public:
    BinaryFields(std::size_t sample, const FieldLocations<BcfField>& locations,
                 std::size_t allele_count)
        : SampleFields(locations.get_present()),
          sample_(sample),
          locations_(&locations),
          allele_count_(allele_count) {}

    [[nodiscard]] std::optional<AlleleCall> get_call() const override {
        const auto& location = (*locations_)[PosteriorField::gt];
        return location ? std::optional(read_allele_call(*location, sample_, allele_count_))
                        : std::nullopt;
    }

    [[nodiscard]] bool has_single_allele() const override {
        const auto& location = (*locations_)[PosteriorField::gt];
        return location && !location->get_number(sample_, 1);
    }

private:
    [[nodiscard]] FieldValues read_values(PosteriorField field) const override {
        const BcfField location = (*locations_)[field].value_or(BcfField{});
        if (location.is_text()) {
            const std::string_view text(location.data + sample_ * location.width, location.width);
            return parse_field_values(text.substr(0, text.find('\0')), *this);
        }
        return read_numbers(location);
    }

    [[nodiscard]] FieldValues read_numbers(const BcfField& location) const {
        FieldValues values;
        while (const auto value = location.get_number(sample_, values.size())) {
            if (std::isnan(*value) && (!location.is_float() || bcf_float_is_missing(*value))) {
                if (!get_call().value_or(AlleleCall{}).haploid) values.clear();
                break;
            }
            values.push_back(*value);
        }
        return values;
    }

    std::size_t sample_;
    const FieldLocations<BcfField>* locations_;
    std::size_t allele_count_;
};

/// The INFO tags of imputers other than Beagle, in order of precedence.
constexpr std::array<std::pair<std::string_view, ScoreFormula>, 6> other_scores{{
    {"R2", ScoreFormula::haplotype_r2},
    {"INFO", ScoreFormula::info},
    {"INFO_SCORE", ScoreFormula::info},  // QUILT and STITCH.
    {"IMPINFO", ScoreFormula::info},
    {"RSQ", ScoreFormula::unknown},  // MaCH's, of diploid dosages.
    {"Rsq", ScoreFormula::unknown},
}};

ReportedScore find_reported_score(const auto& record, std::size_t alt) {
    const auto read_score = [&](std::string_view field, ScoreFormula formula) {
        return ReportedScore{record.get_info_number(field, alt), formula, field};
    };
    ReportedScore best_score = read_score("DR2", ScoreFormula::haplotype_r2);
    const ReportedScore allelic_score = read_score("AR2", ScoreFormula::allelic_r2);
    // Beagle 4, the one that also writes AR2, has another formula for DR2.
    if (!std::isnan(allelic_score.value)) best_score.formula = ScoreFormula::unknown;
    if (std::isnan(best_score.value)) best_score = allelic_score;
    for (const auto& [field, formula] : other_scores) {
        if (std::isnan(best_score.value)) best_score = read_score(field, formula);
    }
    return std::isfinite(best_score.value) && best_score.value != -1 ? best_score : ReportedScore{};
}

/// PLINK 2 writes GT "." for an uncertain haploid call, with a dosage from 0 to 1. Other writers
/// use "." for a diploid one, so it counts as haploid only in a record that has haploid calls.
void resolve_unknown_ploidy(std::span<SamplePosterior> sparse_entries) {
    const bool has_haploids = std::ranges::any_of(
        sparse_entries, [](const SamplePosterior& entry) { return entry.posterior.ploidy == 1; });
    for (auto& [sample, posterior] : sparse_entries) {
        if (std::exchange(posterior.has_unknown_ploidy, false) && has_haploids &&
            posterior.one_alt <= probability_one) {
            posterior =
                Posterior::from_haplotype(static_cast<double>(posterior.one_alt) / probability_one);
        }
    }
}

/// Fills in each ALT's record; `decode_samples(choice)` returns its sparse entries.
void decode_alleles(const auto& record, const auto& locations, PosteriorField best_field,
                    SplitImputed output, auto decode_samples) {
    const bool has_local_dosages = locations[PosteriorField::lds] && locations[PosteriorField::laa];
    for (std::size_t alt = 0; alt < output.size(); ++alt) {
        if (output[alt].skip != SkipReason::none || record.allele_count() == 1) continue;
        ImputedRecord& imputed = output[alt].record;
        imputed.sparse_entries = decode_samples(AlleleSelection{alt + 1, record.allele_count()});
        imputed.reported = find_reported_score(record, alt);
        imputed.er2 = record.get_info_number("ER2", alt);
        imputed.is_leave_one_out = best_field == PosteriorField::lds && !has_local_dosages;
        imputed.dosage_only = best_field == PosteriorField::ds ||
                              (best_field == PosteriorField::lds && has_local_dosages);
        imputed.hard_calls_only = best_field == PosteriorField::gt;
        if (imputed.dosage_only ||
            (best_field == PosteriorField::hds && locations[PosteriorField::ds])) {
            resolve_unknown_ploidy(imputed.sparse_entries);
        }
    }
}

/// Packs the inputs of TextFields and decode_posterior into an ID. FORMAT IDs are thread-local.
std::uint64_t get_text_encoding_id(std::string_view format, AlleleSelection choice, GpScale scale) {
    static_assert(limits::max_alleles < 1024);
    thread_local std::map<std::string, std::uint64_t, std::less<>> format_ids;
    auto entry = format_ids.find(format);
    if (entry == format_ids.end()) entry = format_ids.emplace(format, format_ids.size()).first;
    return (entry->second << 21) | (choice.allele_count << 11) | (choice.allele << 1) |
           static_cast<std::uint64_t>(scale);
}

/// Decodes `Width` floats per sample if they are in [0, 1], and calls `decode_general(sample)`
/// otherwise. Runs of REF/REF are only compared.
template <std::size_t Width>
SamplePosterior* scan_floats(const char* data, std::size_t sample_count, SamplePosterior* output,
                             const std::function<Posterior(std::size_t)>& decode_general) {
    constexpr std::size_t period = Width * sizeof(float);
    const char* const end = data + sample_count * period;
    for (std::uint32_t sample = 0; sample < sample_count; ++sample) {
        // As integers, floats from 0 to 1 are in order and below all that is negative or NaN.
        const auto bits = load_unaligned<std::array<std::uint32_t, Width>>(data + sample * period);
        const auto probabilities = std::bit_cast<std::array<float, Width>>(bits);
        Posterior posterior;
        if (std::ranges::max(bits) > std::bit_cast<std::uint32_t>(1.0F)) [[unlikely]] {
            posterior = decode_general(sample);
        } else if ((bits[Width - 2] | bits[Width - 1]) == 0 && (Width == 2 || bits[0] != 0)) {
            sample += count_repeated_bytes(data + (sample + 1) * period, end, period) / period;
            continue;
        } else if constexpr (Width == 3) {
            posterior =
                Posterior::from_probabilities(probabilities[0], probabilities[1], probabilities[2]);
        } else {
            posterior = Posterior::from_haplotypes(probabilities[0], probabilities[1]);
        }
        if (!posterior.is_reference()) *output++ = {sample, posterior};
    }
    return output;
}

}  // namespace

void decode_imputed(const VcfLine& line, std::size_t sample_count, GpScale scale,
                    SplitImputed output) {
    const FieldLocations<std::size_t> locations(
        [&](auto key) { return line.find_format_index(key); });
    decode_alleles(
        line, locations, locations.find_best_field([&] { return line.format; }), output,
        [&](AlleleSelection choice) {
            const auto parse = [&](std::string_view text) {
                return decode_posterior(TextFields(text, locations, choice.allele_count), choice,
                                        scale);
            };
            return scan_fields(
                line.samples, sample_count,
                {'\t', 1, get_text_encoding_id(line.format, choice, scale), std::ref(parse)});
        });
}

void decode_imputed(const BcfRecord& record, std::size_t sample_count, GpScale scale,
                    SplitImputed output) {
    const FieldLocations<BcfField> locations(
        [&](auto key) { return record.find_format_field(key); });
    const PosteriorField best_field =
        locations.find_best_field([&] { return record.get_format_keys(); });
    const BcfField field = locations[best_field].value_or(BcfField{});
    const bool is_biallelic_float = field.is_float() && record.allele_count() == 2;
    const bool has_triples = is_biallelic_float && field.width == 3 &&
                             best_field == PosteriorField::gp && scale == GpScale::probability;
    const bool has_pairs = is_biallelic_float && field.width == 2 &&
                           (best_field == PosteriorField::hds || best_field == PosteriorField::ap);
    decode_alleles(record, locations, best_field, output, [&](AlleleSelection choice) {
        const auto read_posterior = [&](std::size_t sample) {
            return decode_posterior(BinaryFields(sample, locations, choice.allele_count), choice,
                                    scale);
        };
        const std::function<Posterior(std::size_t)> decode_general = std::ref(read_posterior);
        SamplePosterior* const start = get_posterior_buffer(sample_count);
        SamplePosterior* end = start;
        if (has_triples || has_pairs) {
            end = dispatch([&] {
                return has_triples
                           ? scan_floats<3>(field.data, sample_count, start, decode_general)
                           : scan_floats<2>(field.data, sample_count, start, decode_general);
            });
        } else {
            for (std::uint32_t sample = 0; sample < sample_count; ++sample) {
                *end = {sample, read_posterior(sample)};
                if (!end->posterior.is_reference()) ++end;
            }
        }
        return std::vector(start, end);
    });
}

}  // namespace imputiq
