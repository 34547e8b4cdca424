#include "io/vcf/allele_call.hpp"

#include <charconv>

#include "util/error.hpp"
#include "util/text.hpp"

namespace imputiq {
namespace {

[[noreturn]] void throw_polyploid_call() {
    throw InputError("a call has more than two alleles", "Give haploid or diploid genotypes.");
}

AlleleCall validate_alleles(AlleleCall call, std::size_t allele_count) {
    if (std::max(call.first, call.second) >= allele_count) {
        throw InputError("a call names allele " +
                             std::to_string(std::max(call.first, call.second)) +
                             ", which ALT does not list",
                         "Check the program that wrote the file.");
    }
    if (!call.missing) return call;
    return {.missing = true, .is_half_alt = call.first + call.second > 0};
}

}  // namespace

AlleleCall parse_allele_call(std::string_view text, std::size_t allele_count) {
    const char* cursor = text.data();
    const char* const end = cursor + text.size();
    AlleleCall call;
    const auto take_separator = [&] {
        if (cursor == end || (*cursor != '|' && *cursor != '/')) return false;
        call.phased = *cursor++ == '|';
        return true;
    };
    const auto take_allele = [&](std::size_t& allele) {
        if (cursor != end && *cursor == '.') {
            call.missing = true;
            ++cursor;
            return true;
        }
        const auto result = std::from_chars(cursor, end, allele);
        cursor = result.ptr;
        return result.ec == std::errc{};
    };
    take_separator();  // VCF 4.4 allows a leading separator.
    bool is_valid = take_allele(call.first);
    call.haploid = !take_separator();
    if (!call.haploid) is_valid &= take_allele(call.second);
    if (is_valid && take_separator()) throw_polyploid_call();
    if (!is_valid || cursor != end) {
        throw InputError("GT " + quote(text) + " is not a genotype",
                         "Write calls such as 0/1, 0|1 or ./., with tabs between the samples.");
    }
    return validate_alleles(call, allele_count);
}

AlleleCall read_allele_call(const BcfField& field, std::size_t sample, std::size_t allele_count) {
    if (field.get_number(sample, 2)) throw_polyploid_call();
    AlleleCall call;
    // A value is (allele + 1) * 2, plus 1 when phased; 0 and 1 are missing.
    const auto allele = [&](float value) -> std::size_t {
        if (!(value >= 2)) {
            call.missing = true;
            return 0;
        }
        const auto code = static_cast<std::size_t>(std::min(value, 1e6F));
        call.phased = code % 2 == 1;
        return code / 2 - 1;
    };
    call.first = allele(field.get_number(sample, 0).value_or(0));
    const auto second = field.get_number(sample, 1);
    call.haploid = !second;
    if (second) call.second = allele(*second);
    return validate_alleles(call, allele_count);
}

}  // namespace imputiq
