#include "io/vcf/genotype_decoder.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/vcf/allele_call.hpp"
#include "util/text.hpp"

namespace imputiq {
namespace {

constexpr std::size_t samples_per_block = 32;

/// One bit for each sample of a block. `irregular` calls are not two alleles of 0 or 1.
struct BlockBits {
    std::uint32_t first = 0;
    std::uint32_t second = 0;
    std::uint32_t unphased = 0;
    std::uint32_t irregular = 0;
};

/// "0|1" and its tab.
struct TextPair {
    using Bytes = std::uint32_t;
    static bool first(std::uint32_t bytes) { return (bytes & 0x1) != 0; }
    static bool second(std::uint32_t bytes) { return (bytes & 0x10000) != 0; }
    static bool unphased(std::uint32_t bytes) { return (bytes & 0x100) != 0; }
    static bool irregular(std::uint32_t bytes) {
        const std::uint32_t reference_pattern = bytes & ~0x10001U;
        return reference_pattern != 0x09307C30 && reference_pattern != 0x09302F30;
    }
};

/// Two bytes, each (allele + 1) * 2, plus 1 when phased.
struct BinaryPair {
    using Bytes = std::uint16_t;
    static bool first(std::uint32_t bytes) { return (bytes & 0x4) != 0; }
    static bool second(std::uint32_t bytes) { return (bytes & 0x400) != 0; }
    static bool unphased(std::uint32_t bytes) { return (bytes & 0x100) == 0; }
    static bool irregular(std::uint32_t bytes) { return ((bytes - 0x202) & ~0x303U) != 0; }
};

constexpr auto sample_bits = [] {
    std::array<std::uint32_t, samples_per_block> bits{};
    for (std::size_t index = 0; index < samples_per_block; ++index) bits[index] = 1U << index;
    return bits;
}();

template <class Pair>
BlockBits read_block(const char* data) {
    const auto select_bit = [](bool condition, std::size_t index) {
        return -static_cast<std::uint32_t>(condition) & sample_bits[index];
    };
    BlockBits bits;
    for (std::size_t index = 0; index < samples_per_block; ++index) {
        using Bytes = typename Pair::Bytes;
        const std::uint32_t bytes = load_unaligned<Bytes>(data + index * sizeof(Bytes));
        bits.first |= select_bit(Pair::first(bytes), index);
        bits.second |= select_bit(Pair::second(bytes), index);
        bits.unphased |= select_bit(Pair::unphased(bytes), index);
        bits.irregular |= select_bit(Pair::irregular(bytes), index);
    }
    return bits;
}

/// Whether all calls of a block are the same REF/REF call, which is the common case.
template <class Pair>
bool is_all_reference(const char* data) {
    using Bytes = typename Pair::Bytes;
    const auto first = load_unaligned<Bytes>(data);
    Bytes differences = 0;
    for (std::size_t index = 0; index < samples_per_block; ++index) {
        differences |=
            static_cast<Bytes>(load_unaligned<Bytes>(data + index * sizeof(Bytes)) ^ first);
    }
    return differences == 0 && !Pair::first(first) && !Pair::second(first) &&
           !Pair::irregular(first);
}

/// Decodes fixed-width calls into zero-initialised `calls`. Returns the samples that the caller
/// must decode, valid until this thread's next call. The last block reads into the padding.
template <class Pair>
ConstBits read_pairs(const char* data, Genotypes& calls) {
    static_assert(samples_per_block * sizeof(typename Pair::Bytes) <= RecordChunks::padding);
    thread_local std::vector<Word> irregular_samples;
    irregular_samples.assign(calls.word_count(), 0);
    dispatch([data, size = calls.size(), first = calls.first().data(),
              second = calls.second().data(), unphased = calls.unphased().data(),
              irregular = irregular_samples.data()] {
        for (std::size_t sample = 0; sample < size; sample += samples_per_block) {
            const char* const block = data + sample * sizeof(typename Pair::Bytes);
            if (is_all_reference<Pair>(block)) continue;
            const BlockBits bits = read_block<Pair>(block);
            const auto store_bits = [&](Word* plane, Word value) {
                plane[sample / word_bits] |= (value & get_valid_bits(0, size - sample))
                                             << (sample % word_bits);
            };
            store_bits(first, bits.first & ~bits.irregular);
            store_bits(second, bits.second & ~bits.irregular);
            store_bits(unphased, bits.unphased & (bits.first ^ bits.second) & ~bits.irregular);
            store_bits(irregular, bits.irregular);
        }
    });
    return irregular_samples;
}

void store_call(const AlleleCall& call, std::size_t sample, SplitGenotypes output) {
    for (std::size_t alt = 0; alt < output.size(); ++alt) {
        output[alt].record.calls.set_call(sample, call.to_biallelic_call(alt + 1));
    }
}

/// Decodes the sample's text at `cursor`, and returns the start of the next sample.
const char* read_text_call(const VcfLine& line, std::size_t gt_index, const char* cursor,
                           std::size_t sample, SplitGenotypes output) {
    const char* const line_end = line.samples.data() + line.samples.size();
    if (cursor >= line_end) throw_sample_count_mismatch(output[0].record.calls.size());
    const char* const end = find_separator(cursor, line_end, '\t');
    const std::string_view field(cursor, end);
    // Most calls are one or two alleles of 0 or 1, at the start of the field.
    const auto ends_at = [&](std::size_t size) {
        return field.size() == size || (field.size() > size && cursor[size] == ':');
    };
    const auto is_binary_allele = [](char allele) { return allele == '0' || allele == '1'; };
    const bool has_simple_prefix =
        gt_index == 0 && is_binary_allele(cursor[0]) && output.size() + 1 == line.allele_count();
    if (has_simple_prefix && ends_at(3) && is_binary_allele(cursor[2]) &&
        (cursor[1] == '/' || cursor[1] == '|')) {
        if (cursor[0] == '1' || cursor[2] == '1') {
            output[0].record.calls.set_call(sample, {.first = cursor[0] == '1',
                                                     .second = cursor[2] == '1',
                                                     .unphased = cursor[1] == '/'});
        }
    } else if (has_simple_prefix && ends_at(1) && output.size() == 1) {
        set_bit(output[0].record.calls.first(), sample, cursor[0] == '1');
        set_bit(output[0].record.calls.haploid(), sample);
    } else {
        store_call(parse_allele_call(get_sample_subfield(field, gt_index), line.allele_count()),
                   sample, output);
    }
    return end + 1;
}

/// Reads a line whose calls are all three characters long; if they are not, stores nothing.
bool read_fixed_width_calls(const VcfLine& line, SplitGenotypes output) {
    Genotypes& calls = output[0].record.calls;
    if (line.format != "GT" || line.allele_count() == 1 ||
        line.samples.size() + 1 != 4 * calls.size()) {
        return false;
    }
    const ConstBits irregular = read_pairs<TextPair>(line.samples.data(), calls);
    bool is_fixed_width = true;
    for_each_bit(irregular, [&](std::size_t sample) {
        const char* const call = line.samples.data() + 4 * sample;
        is_fixed_width &= call[1] != '\t' && (call[3] == '\t' || sample + 1 == calls.size());
    });
    if (!is_fixed_width) {
        calls = Genotypes(calls.size());
        return false;
    }
    for_each_bit(irregular, [&](std::size_t sample) {
        store_call(parse_allele_call(line.samples.substr(4 * sample, 3), line.allele_count()),
                   sample, output);
    });
    return true;
}

void read_variable_width_calls(const VcfLine& line, std::size_t gt_index, SplitGenotypes output) {
    const std::size_t sample_count = output[0].record.calls.size();
    const char* cursor = line.samples.data();
    for (std::size_t sample = 0; sample < sample_count; ++sample)
        cursor = read_text_call(line, gt_index, cursor, sample, output);
    if (cursor <= line.samples.data() + line.samples.size())
        throw_sample_count_mismatch(sample_count);
}

/// Calls `visit(sample, value, read_call)` where FORMAT `key` is below `limit`.
void visit_values_below(const VcfLine& line, std::string_view key, double limit,
                        std::size_t sample_count, auto&& visit) {
    const auto index = line.find_format_index(key);
    if (!index) return;
    const char* const line_end = line.samples.data() + line.samples.size();
    const char* start = line.samples.data();
    for (std::size_t sample = 0; sample < sample_count; ++sample) {
        const char* const end = find_separator(start, line_end, '\t');
        const std::string_view field(start, end);
        const char* text = std::exchange(start, end + 1);
        for (std::size_t colon_count = 0; colon_count < *index && text != end; ++text)
            colon_count += *text == ':' ? 1 : 0;
        // The default test for 0 needs only the first digit.
        if (text == end || (limit <= 1 && *text != '0')) continue;
        const double value = parse_real(get_sample_subfield({text, end}, 0)).value_or(NAN);
        if (!(value < limit)) continue;
        visit(sample, value, [&] {
            return parse_allele_call(
                get_sample_subfield(field, line.find_format_index("GT").value_or(0)),
                line.allele_count());
        });
    }
}

void visit_values_below(const BcfRecord& record, std::string_view key, double limit,
                        std::size_t sample_count, auto&& visit) {
    const auto field = record.find_format_field(key);
    if (!field) return;
    const BcfField genotypes = record.find_format_field("GT").value_or(BcfField{});
    for (std::size_t sample = 0; sample < sample_count; ++sample) {
        const double value = field->get_number(sample, 0).value_or(NAN);
        if (!(value < limit)) continue;
        visit(sample, value,
              [&] { return read_allele_call(genotypes, sample, record.allele_count()); });
    }
}

std::vector<std::size_t> drop_low_quality_calls(const auto& record, const CallQuality& quality,
                                                SplitGenotypes output) {
    const Genotypes& calls = output[0].record.calls;
    std::vector<std::size_t> zero_depth_samples;
    const auto drop_by_depth = [&](std::size_t sample, double depth, const auto& read_call) {
        if (test_bit(calls.missing(), sample)) return;
        if (quality.is_panel) {
            const AlleleCall call = read_call();
            if (call.phased || call.haploid) return;
        }
        if (depth < 1) zero_depth_samples.push_back(sample);
        store_call({.missing = true}, sample, output);
    };
    for (const std::string_view key : {"MIN_DP", "DP"})
        visit_values_below(record, key, std::max(1.0, quality.min_dp), calls.size(), drop_by_depth);
    if (quality.min_gq > 0) {
        visit_values_below(record, "GQ", quality.min_gq, calls.size(),
                           [&](std::size_t sample, double, const auto&) {
                               store_call({.missing = true}, sample, output);
                           });
    }
    return zero_depth_samples;
}

void fill_missing_call(const AlleleCall& call, std::size_t sample, SplitGenotypes output) {
    if (call.missing && !call.is_half_alt) store_call({}, sample, output);
}

[[noreturn]] void throw_missing_gt(std::string_view format) {
    throw InputError("FORMAT has no GT (found: " + quote(format) + ")",
                     "Give called genotypes, not likelihoods or dosages alone.");
}

}  // namespace

std::vector<std::size_t> decode_genotypes(const VcfLine& line, const CallQuality& quality,
                                          SplitGenotypes output) {
    const auto gt_index = line.find_format_index("GT");
    if (!gt_index) throw_missing_gt(line.format);
    if (!read_fixed_width_calls(line, output)) read_variable_width_calls(line, *gt_index, output);
    std::string_view remaining = quality.missing_is_reference ? line.samples : "";
    for (std::size_t sample = 0; !remaining.empty(); ++sample) {
        const std::string_view text = get_sample_subfield(take_until(remaining, '\t'), *gt_index);
        fill_missing_call(parse_allele_call(text, line.allele_count()), sample, output);
    }
    return drop_low_quality_calls(line, quality, output);
}

std::vector<std::size_t> decode_genotypes(const BcfRecord& record, const CallQuality& quality,
                                          SplitGenotypes output) {
    const auto field = record.find_format_field("GT");
    if (!field) throw_missing_gt(record.get_format_keys());
    const std::size_t sample_count = output[0].record.calls.size();
    const auto read_call = [&](std::size_t sample) {
        store_call(read_allele_call(*field, sample, record.allele_count()), sample, output);
    };
    if (field->is_int8() && field->width == 2 && record.allele_count() > 1) {
        for_each_bit(read_pairs<BinaryPair>(field->data, output[0].record.calls), read_call);
    } else {
        for (std::size_t sample = 0; sample < sample_count; ++sample) read_call(sample);
    }
    for (std::size_t sample = 0; quality.missing_is_reference && sample < sample_count; ++sample)
        fill_missing_call(read_allele_call(*field, sample, record.allele_count()), sample, output);
    return drop_low_quality_calls(record, quality, output);
}

}  // namespace imputiq
