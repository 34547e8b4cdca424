// Called genotypes from VCF and BCF, plain or compressed.
#include "harness.hpp"
#include "io/vcf/genotype_reader.hpp"

namespace imputiq::fuzz {
namespace {

void check_calls(const Genotypes& calls) {
    for (std::size_t sample = 0; sample < calls.size(); ++sample) {
        const Call call = calls.call(sample);
        require(!call.missing || call == Call{.missing = true}, "a missing call has nothing else");
        require(!call.haploid || !call.second, "a haploid call has one allele");
        require(!call.unphased || call.first != call.second, "only heterozygotes are unphased");
    }
}

void read_genotypes(const std::string& path, const GenotypeOptions& options) {
    GenotypeReader reader(path, options);
    Site previous;
    for (GenotypeRecord record; reader.next(record); previous = record.site) {
        require(record.calls.size() == reader.samples().size(), "every sample has a call");
        require(record.site.chrom != previous.chrom || record.site.pos >= previous.pos,
                "records are sorted");
        check_calls(record.calls);
    }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const MemoryFile input(data, size);
    const bool is_filtered = size % 2 == 1;
    const double min_value = is_filtered ? 10 : 0;
    ignore_input_error([&] {
        read_genotypes(input.path(),
                       {.pass_only = is_filtered, .min_gq = min_value, .min_dp = min_value});
    });
    return 0;
}

}  // namespace imputiq::fuzz
