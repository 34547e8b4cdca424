#include <catch2/catch.hpp>

#include <string>
#include <vector>

#include "io/imputed/imputed_reader.hpp"
#include "temporary_file.hpp"

namespace imputiq {
namespace {

/// "T" for each typed record and "-" for each other, then the file's typed_expression.
std::string read_typed_pattern(const std::string& text) {
    const TemporaryFile file(text, "imputed");
    ImputedReader reader(file.path, {.chrom = "1"}, {});
    reader.start(1);
    std::string pattern;
    for (PositionRecords<ImputedRecord> position; reader.next(position);) {
        for (const auto& record : position.records) pattern += record.is_typed ? 'T' : '-';
    }
    return pattern + " " + reader.format().typed_expression;
}

/// Each of `declared_keys` is like "INFO=<ID=IMP", and each of `columns` is FILTER, a tab, and
/// INFO.
std::string make_flagged_vcf(const std::vector<std::string>& declared_keys,
                             const std::vector<std::string>& columns,
                             const std::string& sample = "GT\t0|1") {
    std::string text = "##fileformat=VCFv4.2\n";
    for (const auto& key : declared_keys) text += "##" + key + ",Description=\"\">\n";
    text += "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tS\n";
    int pos = 0;
    for (const auto& column : columns) {
        text += "1\t" + std::to_string(++pos) + "\t.\tA\tG\t.\t" + column + "\t" + sample + "\n";
    }
    return text;
}

TEST_CASE("records without IMP are typed only in a file that uses IMP") {
    CHECK(read_typed_pattern(make_flagged_vcf(
              {"INFO=<ID=IMP"}, {".\tDR2=1", ".\t.", ".\tDR2=1;IMP", ".\tIMPINFO=1"})) ==
          "TT-T INFO/IMP=0");
    CHECK(read_typed_pattern(make_flagged_vcf({"INFO=<ID=IMP"}, {".\tDR2=1", ".\t."})) == "-- ");
    CHECK(read_typed_pattern(make_flagged_vcf({"INFO=<ID=INFO"}, {".\tINFO=1"})) == "- ");
}

TEST_CASE("Minimac flags typed records in INFO or FILTER") {
    CHECK(read_typed_pattern(
              make_flagged_vcf({"INFO=<ID=IMPUTED", "INFO=<ID=TYPED", "INFO=<ID=TYPED_ONLY"},
                               {".\tIMPUTED", ".\tTYPED;IMPUTED", ".\tTYPED_ONLY", ".\t."})) ==
          "-TT- INFO/TYPED=1 || INFO/TYPED_ONLY=1");
    CHECK(read_typed_pattern(
              make_flagged_vcf({"FILTER=<ID=GENOTYPED", "FILTER=<ID=GENOTYPED_ONLY"},
                               {"PASS\t.", "PASS;GENOTYPED\t.", "GENOTYPED_ONLY\t."})) ==
          R"(-TT FILTER~"GENOTYPED" || FILTER~"GENOTYPED_ONLY")");
}

TEST_CASE("a leave-one-out record is imputed, although it is flagged as typed") {
    CHECK(read_typed_pattern(make_flagged_vcf({"INFO=<ID=TYPED"}, {".\tTYPED"},
                                              "GT:LDS\t0|1:0.1|0.8")) == "- INFO/TYPED=1");
}

TEST_CASE("IMPUTE2 flags typed records by snp_id, or by type in its _info file") {
    const std::string records = "a rs1 1 A G 0 1 0\n--- rs2 2 A G 0 1 0\nc rs3 3 A G 0 1 0\n";
    CHECK(read_typed_pattern(records) == "T-T ");
    CHECK(read_typed_pattern("a rs1 1 A G 0 1 0\nb rs2 2 A G 0 1 0\n") == "-- ");
    const TemporaryFile info("rs_id position info type\nrs1 1 1 1\nrs2 2 1 0\nrs3 3 1 2\n",
                             "imputed_info");
    CHECK(read_typed_pattern(records) == "--T ");
}

}  // namespace
}  // namespace imputiq
