#include "io/imputed/imputed_format.hpp"

#include "io/imputed/imputed_decoder.hpp"
#include "io/imputed/typed_flags.hpp"
#include "io/vcf/variant_record.hpp"
#include "util/text.hpp"

namespace imputiq {
namespace {

/// A file's scale is that of its first record; decoding rejects a later record on another scale.
GpScale detect_gp_scale(const ImputedFormat& format, const VariantHeader& header) {
    try {
        visit_variant_record(
            RecordChunks::strip_padding(format.pad_first_record()), header,
            [&](const auto& record) {
                std::vector<DecodedRecord<ImputedRecord>> items(record.alts.size());
                decode_imputed(record, header.samples.size(), GpScale::probability, items);
            });
    } catch (const GpScaleError&) {
        return GpScale::phred;
    } catch (const InputError&) {
        return GpScale::probability;  // The main pass reports it with the record's locus.
    }
    return GpScale::probability;
}

}  // namespace

std::string ImputedFormat::pad_first_record() const {
    std::string_view record = first_record;
    if (framing == Framing::lines) record = trim(record.substr(0, record.size() - 1));
    return std::string(record).append(RecordChunks::padding, '\0');
}

Site ImputedFormat::first_site() const {
    std::vector<DecodedRecord<ImputedRecord>> items;
    const SiteFilter reject_all_filter{.is_selected = [](const Site&) { return false; }};
    decode(RecordChunks::strip_padding(pad_first_record()), reject_all_filter, items);
    return items.front().record.site;
}

ImputedFormat open_vcf_format(InputFile& file) {
    VariantHeader header = read_variant_header(file);
    if (header.samples.empty()) {
        throw InputError(file.path() + ": the file has no samples",
                         "Give the imputed genotypes, not their info file.");
    }
    ImputedFormat format{header.framing == Framing::bcf ? "BCF" : "VCF", header.framing,
                         header.samples, header.contig_lengths, header.declared_build};
    format.first_record = std::move(header.first_record);
    const TypedFlags flags = TypedFlags::detect(file.path(), format, header);
    format.typed_expression = flags.format_expression();
    const GpScale scale = detect_gp_scale(format, header);
    if (scale == GpScale::phred) format.name += " with phred-scaled GP";
    format.decode = [header, scale, flags](std::string_view bytes, const SiteFilter& filter,
                                           auto& output) {
        visit_variant_record(bytes, header, [&](const auto& record) {
            split_record(record, filter, output, [&](SplitImputed items) {
                decode_imputed(record, header.samples.size(), scale, items);
                const bool is_typed = flags.is_typed(record);
                for (auto& item : items) {
                    item.record.is_typed = is_typed && !item.record.is_leave_one_out;
                }
            });
        });
    };
    return format;
}

}  // namespace imputiq
