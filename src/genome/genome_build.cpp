#include "genome/genome_build.hpp"

#include <algorithm>
#include <array>

#include "util/text.hpp"

namespace imputiq {
namespace {

struct KnownBuild {
    std::string_view name;
    std::string_view version;
    std::string_view aliases;
    std::array<std::int64_t, 23> lengths;  ///< Chromosomes 1 to 22, and X.
};

constexpr std::array<KnownBuild, 4> known_builds{{
    {"NCBI36", "36", "ncbi36 hg18 b36", {247249719, 242951149, 199501827, 191273063, 180857866,
                                         170899992, 158821424, 146274826, 140273252, 135374737,
                                         134452384, 132349534, 114142980, 106368585, 100338915,
                                         88827254,  78774742,  76117153,  63811651,  62435964,
                                         46944323,  49691432,  154913754}},
    {"GRCh37",
     "37",
     "grch37 hg19 b37 hs37 g1k_v37 assembly19",
     {249250621, 243199373, 198022430, 191154276, 180915260, 171115067, 159138663, 146364022,
      141213431, 135534747, 135006516, 133851895, 115169878, 107349540, 102531392, 90354753,
      81195210,  78077248,  59128983,  63025520,  48129895,  51304566,  155270560}},
    {"GRCh38",
     "38",
     "grch38 hg38 b38 hs38 assembly38",
     {248956422, 242193529, 198295559, 190214555, 181538259, 170805979, 159345973, 145138636,
      138394717, 133797422, 135086622, 133275309, 114364328, 107043718, 101991189, 90338345,
      83257441,  80373285,  58617616,  64444167,  46709983,  50818468,  156040895}},
    {"T2T-CHM13", "hs1", "chm13", {248387328, 242696752, 201105948, 193574945, 182045439, 172126628,
                                   160567428, 146259331, 150617247, 134758134, 135127769, 133324548,
                                   113566686, 101161492, 99753195,  96330374,  84276897,  80542538,
                                   61707364,  66210255,  45090682,  51324926,  154259566}},
}};

}  // namespace

std::string parse_declared_build(std::string_view header_line) {
    const auto get_value_after = [&](std::string_view key, std::string_view terminators) {
        const std::size_t start = header_line.find(key);
        if (start == std::string_view::npos) return std::string();
        const std::string_view rest = header_line.substr(start + key.size());
        const std::string_view value = trim(rest.substr(0, rest.find_first_of(terminators)));
        return std::string(value.substr(value.rfind('/') + 1));
    };
    if (header_line.starts_with("##reference=") || header_line.starts_with("#%genome-version=")) {
        return get_value_after("=", ",\"");
    }
    if (header_line.starts_with("##contig=")) return get_value_after(",assembly=", ",>");
    if (!header_line.starts_with('#') || header_line.starts_with("##")) return "";
    const std::string version = get_value_after(" build ", " ,\"");
    return parse_real(version) ? version : "";
}

std::string_view identify_build(const ContigLengths& lengths, std::string_view declared_build) {
    for (const KnownBuild& build : known_builds) {
        for (const auto& [key, length] : lengths) {
            const std::int64_t chromosome_number = key == "X" ? 23 : parse_integer(key).value_or(0);
            if (chromosome_number >= 1 && chromosome_number <= 23 &&
                build.lengths.at(chromosome_number - 1) == length) {
                return build.name;
            }
        }
    }
    const std::string declared = to_lower(declared_build);
    std::string_view version = declared;
    if (version.starts_with("build")) version = trim(version.substr(5));
    version = take_until(version, '.');
    const auto is_declared = [&](std::string_view alias) { return declared.contains(alias); };
    for (const KnownBuild& build : known_builds) {
        if (version == build.version || std::ranges::any_of(split(build.aliases, ' '), is_declared))
            return build.name;
    }
    return {};
}

}  // namespace imputiq
