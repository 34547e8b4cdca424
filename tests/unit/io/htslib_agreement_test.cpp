// Compares imputiq's sample parsers with htslib's, on random records as text and as BCF.

#include <htslib/vcf.h>
#include <catch2/catch.hpp>

#include <cstdlib>

#include "io/imputed/imputed_reader.hpp"
#include "io/vcf/genotype_reader.hpp"
#include "temporary_file.hpp"
#include "util/random.hpp"

namespace imputiq {
namespace {

std::string make_random_call(RandomGenerator& random, std::size_t allele_count,
                             double irregular_fraction) {
    const auto allele = [&] {
        if (random.sample_uniform() < irregular_fraction) return std::string(".");
        return std::to_string(random.sample_uniform() < 0.8 ? 0
                                                            : random.sample_index(allele_count));
    };
    std::string call = allele();
    if (random.sample_uniform() >= irregular_fraction / 2)
        call += (random.sample_uniform() < 0.9 ? "|" : "/") + allele();
    return call;
}

std::string make_random_triple(RandomGenerator& random) {
    if (random.sample_uniform() < 0.8) return "1,0,0";
    const auto value = [&] {
        return std::to_string(random.sample_uniform()).substr(0, 3 + random.sample_index(6));
    };
    return value() + "," + value() + "," + value();
}

/// With `with_gp`, every record is biallelic and has GP.
std::string make_random_vcf(std::uint64_t seed, std::size_t sample_count, bool with_gp) {
    RandomGenerator random(seed);
    std::string text =
        "##fileformat=VCFv4.2\n##contig=<ID=1>\n"
        "##FORMAT=<ID=GT,Number=1,Type=String,Description=\"\">\n"
        "##FORMAT=<ID=DP,Number=1,Type=Integer,Description=\"\">\n"
        "##FORMAT=<ID=GP,Number=G,Type=Float,Description=\"\">\n"
        "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT";
    for (std::size_t sample = 0; sample < sample_count; ++sample)
        text += "\ts" + std::to_string(sample);
    for (std::size_t pos = 1; pos <= 3 + 40'000 / (sample_count + 100); ++pos) {
        const std::size_t allele_count = with_gp || random.sample_uniform() < 0.8 ? 2 : 12;
        const double irregular_fraction = random.sample_uniform() < 0.5 ? 0 : 0.02;
        const bool with_depth = random.sample_uniform() < 0.3;
        text += "\n1\t" + std::to_string(pos) + "\t.\tA\tC";
        for (std::size_t alt = 2; alt < allele_count; ++alt) text += "," + std::string(alt, 'C');
        text += std::string("\t.\t.\t.\tGT") + (with_depth ? ":DP" : "") + (with_gp ? ":GP" : "");
        for (std::size_t sample = 0; sample < sample_count; ++sample) {
            text += "\t" + make_random_call(random, allele_count, irregular_fraction);
            if (with_depth) text += ":" + std::to_string(1 + random.sample_index(2) * 300);
            if (with_gp) text += ":" + make_random_triple(random);
        }
    }
    return text + "\n";
}

/// Calls `visit` with each record as htslib reads it, and copies them to a BCF.
void read_with_htslib(const std::string& path, const std::string& bcf_path,
                      const std::function<void(bcf_hdr_t*, bcf1_t*)>& visit) {
    htsFile* input = hts_open(path.c_str(), "r");
    htsFile* output = hts_open(bcf_path.c_str(), "wb");
    bcf_hdr_t* header = bcf_hdr_read(input);
    bcf1_t* record = bcf_init();
    REQUIRE(bcf_hdr_write(output, header) == 0);
    while (bcf_read(input, header, record) == 0) {
        REQUIRE(bcf_write(output, header, record) == 0);
        visit(header, record);
    }
    bcf_destroy(record);
    bcf_hdr_destroy(header);
    REQUIRE(hts_close(input) + hts_close(output) == 0);
}

void append_htslib_calls(bcf_hdr_t* header, bcf1_t* record, std::vector<Genotypes>& output) {
    std::int32_t* codes = nullptr;
    int capacity = 0;
    const std::size_t sample_count = record->n_sample;
    const std::size_t width = bcf_get_genotypes(header, record, &codes, &capacity) / sample_count;
    for (int allele = 1; allele < static_cast<int>(record->n_allele); ++allele) {
        Genotypes& calls = output.emplace_back(sample_count);
        for (std::size_t sample = 0; sample < sample_count; ++sample) {
            const std::int32_t first = codes[sample * width];
            const bool haploid = width == 1 || codes[sample * width + 1] == bcf_int32_vector_end;
            const std::int32_t second = haploid ? first : codes[sample * width + 1];
            calls.set_call(sample, {bcf_gt_allele(first) == allele, bcf_gt_allele(second) == allele,
                                    first < 2 || second < 2, haploid, !bcf_gt_is_phased(second)});
        }
    }
    std::free(codes);
}

TEST_CASE("genotypes equal htslib's") {
    // The largest has records longer than a BGZF block.
    const std::size_t sample_count = GENERATE(1, 31, 64, 97, 700, 40'000);
    const TemporaryFile text(make_random_vcf(sample_count, sample_count, false), "calls.vcf.gz");
    const TemporaryFile binary("", "calls.bcf");
    std::vector<Genotypes> expected;
    read_with_htslib(text.path, binary.path,
                     [&](auto... record) { append_htslib_calls(record..., expected); });
    for (const std::string& path : {text.path, binary.path}) {
        std::vector<Genotypes> actual;
        GenotypeReader reader(path);
        for (GenotypeRecord record; reader.next(record);) actual.push_back(record.calls);
        CAPTURE(path, sample_count);
        CHECK((actual == expected));
    }
}

TEST_CASE("probabilities equal htslib's") {
    const std::size_t sample_count = GENERATE(1, 5, 97, 700, 40'000);
    const TemporaryFile text(make_random_vcf(sample_count, sample_count, true), "imputed.vcf.gz");
    const TemporaryFile binary("", "imputed.bcf");
    std::vector<std::vector<SamplePosterior>> expected;
    read_with_htslib(text.path, binary.path, [&](bcf_hdr_t* header, bcf1_t* record) {
        float* values = nullptr;
        int capacity = 0;
        REQUIRE(bcf_get_format_float(header, record, "GP", &values, &capacity) > 0);
        auto& sparse_entries = expected.emplace_back();
        for (std::uint32_t sample = 0; sample < sample_count; ++sample) {
            const float* probabilities = values + std::size_t{3} * sample;
            const Posterior posterior =
                Posterior::from_probabilities(probabilities[0], probabilities[1], probabilities[2]);
            if (!posterior.is_reference()) sparse_entries.push_back({sample, posterior});
        }
        std::free(values);
    });
    for (const std::string& path : {text.path, binary.path}) {
        std::vector<std::vector<SamplePosterior>> actual;
        ImputedReader reader(path, {}, {});
        reader.start(1);
        for (PositionRecords<ImputedRecord> position; reader.next(position);)
            actual.push_back(position.records.at(0).sparse_entries);
        CAPTURE(path, sample_count);
        CHECK((actual == expected));
    }
}

}  // namespace
}  // namespace imputiq
