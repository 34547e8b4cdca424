#include "apps/prepare/imputability.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cctype>
#include <deque>
#include <map>
#include <ranges>
#include <set>
#include <span>
#include <utility>

#include "cli/named_paths.hpp"
#include "io/stream/output_file.hpp"
#include "io/stream/site_stream.hpp"
#include "io/table/tsv_reader.hpp"
#include "io/vcf/genotype_writer.hpp"
#include "util/error.hpp"
#include "util/format.hpp"
#include "util/text.hpp"

namespace imputiq::prepare {
namespace {

/// What the tables at one position say about one variant.
struct AnnotatedVariant {
    Site site;
    std::string maf;
    std::string info;               ///< Each field starts with ';'.
    const std::string* last_key{};  ///< Of the last array that added fields.
};

/// A cursor over one array's table of scored variants, or of excluded sites.
class ResultTable {
public:
    ResultTable(const std::string& path, const std::string& key, bool is_scored)
        : file_(path),
          schema_(file_),
          key_(key),
          is_scored_(is_scored),
          site_columns_(schema_.require_columns("chrom", "pos", "id", "ref", "alt")),
          value_columns_(is_scored
                             ? schema_.require_columns("maf", "iqs", "r2")
                             : schema_.require_columns("reason", "minor_count", "allele_count")),
          fields_(schema_.columns().size()) {
        advance();
    }

    /// The position of the current row if it is on `chrom`, else no_position.
    [[nodiscard]] std::int64_t get_next_pos(const std::string& chrom) const {
        return pos_ != no_position && chrom_ == chrom ? pos_ : no_position;
    }

    /// Adds the current row to its variant, and reads the next row.
    void annotate(std::vector<AnnotatedVariant>& variants, Counts& counts) {
        const auto [first, second, third] = value_columns_;
        const std::string_view status = is_scored_ ? "imputed" : fields_[first];
        if (is_scored_ || status == "typed" || status == "not_imputed") {
            AnnotatedVariant& variant = find_variant(variants);
            if (std::exchange(variant.last_key, &key_) != &key_) {
                ++counts[std::string(status)];
                if (is_scored_) {
                    add_values(variant, fields_[first], fields_[second], fields_[third]);
                } else {
                    add_unscored(variant, status == "typed", fields_[second], fields_[third]);
                }
            }
        }
        advance();
    }

private:
    void advance() {
        pos_ = no_position;
        if (!file_.read_line(line_)) return;
        run_with_error_location(file_.path(), [this] {
            schema_.for_each_field(line_, [this](std::size_t column, std::string_view field) {
                fields_[column] = field;
            });
            const auto pos = parse_integer(fields_[site_columns_[1]]);
            if (!pos || *pos < 0 || *pos > limits::max_position)
                throw InputError("row " + quote(line_) + " has no valid position", tsv_remedy);
            pos_ = *pos;
        });
        chrom_ = fields_[site_columns_[0]];
        order_.validate_position(file_.path(), chrom_, pos_);
    }

    AnnotatedVariant& find_variant(std::vector<AnnotatedVariant>& variants) const {
        const std::string_view ref = fields_[site_columns_[3]];
        const std::string_view alt = fields_[site_columns_[4]];
        const auto match = std::ranges::find_if(variants, [&](const AnnotatedVariant& variant) {
            return variant.site.ref == ref && variant.site.alt == alt;
        });
        if (match != variants.end()) return *match;
        return variants.emplace_back(Site{chrom_, pos_, std::string(fields_[site_columns_[2]]),
                                          std::string(ref), std::string(alt)});
    }

    void add_values(AnnotatedVariant& variant, std::string_view maf, std::string_view iqs,
                    std::string_view r2) const {
        if (variant.maf.empty() && maf != "NA") variant.maf = maf;
        if (iqs != "NA") variant.info.append(";IQS_").append(key_).append("=").append(iqs);
        if (r2 != "NA") variant.info.append(";R2_").append(key_).append("=").append(r2);
    }

    /// As in the report's ranking, a polymorphic variant counts 1 if typed and 0 if absent.
    void add_unscored(AnnotatedVariant& variant, bool is_typed, std::string_view minor_field,
                      std::string_view total_field) const {
        const auto minor_count = static_cast<double>(parse_integer(minor_field).value_or(0));
        const auto allele_count = static_cast<double>(parse_integer(total_field).value_or(0));
        const char* score = minor_count == 0 ? "NA" : is_typed ? "1" : "0";
        add_values(variant, allele_count > 0 ? format_number(minor_count / allele_count) : "NA",
                   score, score);
        variant.info.append(is_typed ? ";TYPED_" : ";ABSENT_").append(key_);
    }

    InputFile file_;
    TsvSchema schema_;
    const std::string& key_;
    bool is_scored_;
    std::array<std::size_t, 5> site_columns_;
    std::array<std::size_t, 3> value_columns_;
    std::string line_;
    std::vector<std::string_view> fields_;
    std::string chrom_;
    std::int64_t pos_ = no_position;
    SortOrderValidator order_;
};

/// The chromosomes of a table that starts with that column, in its order.
std::deque<std::string> list_table_chromosomes(const std::string& path) {
    InputFile file(path);
    std::deque<std::string> names;
    std::string line;
    for (file.read_line(line); file.read_line(line);) {
        const std::string_view name = std::string_view(line).substr(0, line.find('\t'));
        if (names.empty() || names.back() != name) names.emplace_back(name);
    }
    return names;
}

/// An order of all chromosomes that agrees with each table's, which may lack some.
std::vector<std::string> merge_chromosome_orders(std::span<const std::string> paths) {
    std::vector<std::deque<std::string>> orders;
    std::map<std::string, int> blocking_counts;  // Tables in which it follows an unmerged one.
    for (const std::string& path : paths) {
        for (const std::string& name :
             orders.emplace_back(list_table_chromosomes(path)) | std::views::drop(1))
            ++blocking_counts[name];
    }
    std::vector<std::string> merged;
    while (std::erase_if(orders, [](const auto& order) { return order.empty(); }),
           !orders.empty()) {
        const auto ready = std::ranges::find_if(
            orders, [&](const auto& order) { return blocking_counts[order.front()] == 0; });
        if (ready == orders.end()) {
            throw InputError("the tables of --run differ in the order of their chromosomes, at " +
                                 quote(orders.front().front()),
                             "Give results of one cohort.");
        }
        merged.push_back(ready->front());
        for (auto& order : orders) {
            if (order.front() != merged.back()) continue;
            order.pop_front();
            if (!order.empty()) --blocking_counts[order.front()];
        }
    }
    return merged;
}

/// `name` in the characters of an INFO key, with a number if `used_keys` has that already.
std::string make_info_key(std::string name, const std::set<std::string>& used_keys) {
    std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    std::string key = name;
    for (int number = 2; used_keys.contains(key); ++number)
        key = format_text("{}_{}", name, number);
    return key;
}

std::string declare_array_fields(std::string name, const std::string& key) {
    std::ranges::replace_if(name, [](char c) { return c == '"' || c == '\\' || c == '\n'; }, '_');
    return format_text(
        "##INFO=<ID=IQS_{0},Number=A,Type=Float,Description=\"IQS with array {1}; 1 if typed, 0 if "
        "absent\">\n"
        "##INFO=<ID=R2_{0},Number=A,Type=Float,Description=\"Dosage r2 with array {1}; 1 if typed, "
        "0 if absent\">\n"
        "##INFO=<ID=TYPED_{0},Number=0,Type=Flag,Description=\"Typed by array {1}\">\n"
        "##INFO=<ID=ABSENT_{0},Number=0,Type=Flag,Description=\"Neither typed nor imputed with "
        "array {1}\">\n",
        key, name);
}

void write_annotated_chromosome(const std::string& chrom, std::deque<ResultTable>& tables,
                                OutputFile& output, Results& results) {
    Counts& counts = results.counts("array_variants");
    Counts& written_counts = results.counts("variants");
    std::vector<AnnotatedVariant> variants;
    std::string text;
    while (true) {
        std::int64_t pos = no_position;
        for (const ResultTable& table : tables) pos = std::min(pos, table.get_next_pos(chrom));
        if (pos == no_position) return;
        variants.clear();
        for (ResultTable& table : tables) {
            while (table.get_next_pos(chrom) == pos) table.annotate(variants, counts);
        }
        text.clear();
        for (const AnnotatedVariant& variant : variants) {
            append_vcf_site(text, variant.site);
            const std::string info =
                (variant.maf.empty() ? "" : ";COHORT_MAF=" + variant.maf) + variant.info;
            text.append("\t.\t.\t").append(info.empty() ? "." : info.substr(1)).push_back('\n');
        }
        written_counts["written"] += std::ssize(variants);
        output.write(text);
    }
}

}  // namespace

void write_imputability(const std::vector<std::string>& runs, Results& results) {
    std::string header =
        "##fileformat=VCFv4.2\n##source=imputiq\n"
        "##INFO=<ID=COHORT_MAF,Number=A,Type=Float,Description=\"Minor allele frequency in the "
        "true genotypes\">\n";
    std::set<std::string> keys;
    std::vector<std::string> paths;
    std::deque<ResultTable> tables;
    for (const auto& [name, prefix] : parse_named_paths("--run", runs)) {
        const auto entry = keys.insert(make_info_key(name, keys)).first;
        const std::string& key = *entry;  // The tables refer to it.
        header += declare_array_fields(name, key);
        results.summary()["info_keys"][key] = name;
        for (const bool is_scored : {true, false}) {
            paths.push_back(prefix + (is_scored ? ".variants.tsv.gz" : ".excluded.tsv.gz"));
            tables.emplace_back(paths.back(), key, is_scored);
        }
    }
    const std::vector<std::string> chromosomes = merge_chromosome_orders(paths);
    for (const std::string& chrom : chromosomes) header += "##contig=<ID=" + chrom + ">\n";
    OutputFile output(results.get_output_path(".imputability.vcf.gz"), IndexKind::sites);
    output.write(header + "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n");
    for (const std::string& chrom : chromosomes) {
        results.progress(chrom);
        write_annotated_chromosome(chrom, tables, output, results);
    }
    output.close();
}

}  // namespace imputiq::prepare
