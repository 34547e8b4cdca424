#include "io/table/site_table.hpp"

#include <algorithm>
#include <cmath>

#include "io/stream/output_file.hpp"
#include "io/stream/site_stream.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace imputiq {
namespace {

enum TextSlot : std::uint8_t {
    chrom_slot,
    pos_slot,
    ref_slot,
    alt_slot,
    id_slot,
    text_slot,
    text_slot_count
};

Site parse_locus(std::string_view line) {
    const std::string_view chrom = take_until(line, '\t');
    return {std::string(chrom), parse_integer(take_until(line, '\t')).value_or(0)};
}

}  // namespace

SiteTable::SiteTableLayout::SiteTableLayout(InputFile& file, const SiteColumns& columns)
    : schema(file, /*normalize_names=*/true), slots(schema.columns().size(), -1) {
    int slot = 0;
    const auto assign_slot = [&](std::string_view name, bool is_required) {
        const auto column = is_required ? schema.require_column(name) : schema.find_column(name);
        if (column && !name.empty()) slots[*column] = slot;
        ++slot;
    };
    for (const char* name : {"chrom", "pos", "ref", "alt"}) assign_slot(name, true);
    assign_slot("id", false);
    assign_slot(columns.text, !columns.text.empty());
    for (std::size_t index = 0; index < columns.numbers.size(); ++index)
        assign_slot(columns.numbers[index], index < columns.required_count);
}

SiteRow SiteTable::SiteTableLayout::parse(std::string_view line) const try {
    SiteRow row;
    row.numbers.fill(NAN);
    std::array<std::string_view, text_slot_count> texts;
    schema.for_each_field(line, [&](std::size_t column, std::string_view field) {
        if (const int slot = slots[column]; slot >= text_slot_count) {
            row.numbers.at(slot - text_slot_count) = schema.parse_number(field, column);
        } else if (slot >= 0) {
            texts[slot] = field;
        }
    });
    row.site.chrom = texts[chrom_slot];
    row.site.pos = parse_integer(texts[pos_slot]).value_or(-1);
    row.site.id = texts[id_slot];
    row.site.ref = texts[ref_slot];
    row.site.alt = texts[alt_slot];
    row.text = texts[text_slot];
    if (row.site.pos < 0 || row.site.pos > limits::max_position)
        throw InputError("pos " + quote(texts[pos_slot]) + " is not a valid position", tsv_remedy);
    return row;
} catch (const InputError& error) {
    throw error.with_location("row " + quote(line));
}

void append_site(std::string& output, const Site& site) {
    output.append(site.chrom).push_back('\t');
    append_integer(output, site.pos);
    for (const std::string* text : {&site.id, &site.ref, &site.alt}) {
        output.push_back('\t');
        output.append(text->empty() ? "." : *text);
    }
}

void append_allele_count(std::string& output, const AlleleCount& count) {
    for (const std::int64_t value : {count.minor(), count.total}) {
        output += '\t';
        if (count.total > 0) {
            append_integer(output, value);
        } else {
            output += "NA";
        }
    }
}

void merge_site_tables(std::span<const std::string> prefixes, const std::string& suffix,
                       const std::string& output_path) {
    std::string header;
    std::string line;
    std::vector<std::pair<Site, std::string>> parts;
    for (const auto& prefix : prefixes) {
        const std::string path = prefix + suffix;
        InputFile file(path);
        file.read_line(header);
        if (file.read_line(line)) parts.emplace_back(parse_locus(line), path);
    }
    std::ranges::stable_sort(parts, [](const auto& left, const auto& right) {
        return left.first.chrom == right.first.chrom
                   ? left.first.pos < right.first.pos
                   : is_chromosome_before(left.first.chrom, right.first.chrom);
    });
    OutputFile output(output_path, IndexKind::sites);
    output.write(header + '\n');
    Site last_site;
    SortOrderValidator order_validator;
    for (const auto& [first, path] : parts) {
        if (first.chrom == last_site.chrom && first.pos <= last_site.pos) {
            throw InputError(path + ": " + first.format_locus() + " is also within another part",
                             "Give each part its own --region.");
        }
        InputFile file(path);
        for (file.read_line(line); file.read_line(line); output.write(line += '\n')) {
            last_site = parse_locus(line);
            order_validator.validate_position(path, last_site.chrom, last_site.pos);
        }
    }
    output.close();
}

}  // namespace imputiq
