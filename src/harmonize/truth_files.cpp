#include "harmonize/truth_files.hpp"

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <set>
#include <unordered_set>
#include <utility>

#include "genome/samples.hpp"
#include "harmonize/allele_match.hpp"
#include "harmonize/genotype_files.hpp"
#include "util/error.hpp"
#include "util/format.hpp"
#include "util/text.hpp"

namespace imputiq::harmonize {
namespace {

bool has_variant(const PositionRecords<GenotypeRecord>& position) {
    return !position.records.empty() || std::ranges::any_of(position.skipped, is_skipped_variant);
}

bool lacks_alt_allele(const GenotypeRecord& record) { return record.site.alt == "."; }

/// Files converted from PLINK can differ in which allele of a SNP is REF.
bool is_same_variant(const Site& site, const Site& other) {
    return (site.alt == ".") == (other.alt == ".") &&
           match_alleles(site, other) <= AlleleMatch::swapped;
}

/// Makes each sample that is called in `source`, and missing in `output`, a non-carrier.
void fill_non_carriers(const Genotypes& source, std::span<const std::int32_t> sample_indices,
                       Genotypes& output) {
    for (std::size_t sample = 0; sample < source.size(); ++sample) {
        const auto index = static_cast<std::size_t>(sample_indices[sample]);
        if (!test_bit(source.missing(), sample) && test_bit(output.missing(), index))
            output.set_call(index, {.haploid = test_bit(source.haploid(), sample)});
    }
}

}  // namespace

std::string format_file_list(std::span<const std::string> paths) {
    if (paths.size() <= 1) return paths.empty() ? "" : paths.front();
    return format_text("{} and {} more", paths.front(), paths.size() - 1);
}

Genotypes make_missing_calls(std::size_t sample_count) {
    Genotypes calls(sample_count);
    for (std::size_t word = 0; word < calls.word_count(); ++word)
        calls.missing()[word] = get_valid_bits(word, sample_count);
    return calls;
}

TruthFiles::TruthFiles(std::span<const std::string> paths, TruthOptions options)
    : options_(std::move(options)), name_(format_file_list(paths)) {
    if (paths.size() > 1) {
        std::set<std::vector<std::string>> sample_sets;
        for (const std::string& path : paths) {
            reject_pipe(path);
            InputFile file(path);
            std::vector<std::string> names = read_variant_header(file).samples;
            std::ranges::sort(names);
            sample_sets.insert(std::move(names));
        }
        sample_set_count_ = sample_sets.size();
    }
    std::unordered_set<std::string> visited_names;
    for (const std::string& path : paths) {
        TruthFile& file = files_.emplace_back();
        file.path = path;
        // Detected from the first records of the file, so that every region gets the same result.
        file.missing_is_reference = options_.absent_is_reference &&
                                    std::filesystem::is_regular_file(path) &&
                                    has_reference_as_missing(path, options_.pass_only);
        file.cursor.emplace([this, &file] { return open_reader(file); });
        const VariantHeader& header = file.cursor->reader().header();
        if (files_.size() == 1) header_ = header;
        header_.contig_lengths.insert(header.contig_lengths.begin(), header.contig_lengths.end());
        std::ranges::copy_if(header.samples, std::back_inserter(samples_),
                             [&](const auto& name) { return visited_names.insert(name).second; });
    }
}

GenotypeReader TruthFiles::open_reader(const TruthFile& file) const {
    GenotypeReader reader(file.path, {.sites = {options_.region},
                                      .pass_only = options_.pass_only,
                                      .min_gq = options_.min_gq,
                                      .min_dp = options_.min_dp,
                                      .missing_is_reference = file.missing_is_reference,
                                      .allow_variants_only = options_.absent_is_reference,
                                      .allow_reference_blocks = true,
                                      .call_counts = options_.call_counts,
                                      .open_file_count = sample_set_count_});
    if (!file.samples.empty()) reader.select_samples(file.samples);
    return reader;
}

bool TruthFiles::reads_missing_as_reference() const {
    return std::ranges::any_of(files_, &TruthFile::missing_is_reference);
}

void TruthFiles::select_samples(std::vector<std::string> names) {
    samples_ = std::move(names);
    const SampleIndex index(samples_);
    for (TruthFile& file : files_) {
        GenotypeReader& reader = file.cursor->reader();
        file.sample_indices = index.find_all(reader.header().samples);
        std::erase(file.sample_indices, SampleIndex::absent);
        std::ranges::sort(file.sample_indices);
        for (const std::int32_t sample : file.sample_indices)
            file.samples.push_back(samples_[static_cast<std::size_t>(sample)]);
        if (file.samples.empty()) {
            file.cursor.reset();
        } else {
            reader.select_samples(file.samples);
        }
    }
}

std::string TruthFiles::peek_chromosome() {
    const Site* site = files_[0].cursor ? files_[0].cursor->reader().peek() : nullptr;
    return site != nullptr ? site->chrom : "";
}

void TruthFiles::start_chromosome(std::string_view name) {
    active_files_.clear();
    for (TruthFile& file : files_) {
        if (!file.cursor) continue;
        file.cursor->start_chromosome(name);
        file.blocks.clear();
        if (file.cursor->next_pos() != no_position) active_files_.push_back(&file);
    }
    needs_merge_ = active_files_.size() > 1 ||
                   (active_files_.size() == 1 && active_files_[0]->samples != samples_);
    if (needs_merge_) chrom_ = active_files_[0]->cursor->reader().peek()->chrom;
}

/// Returns the last queued position. Skipping to it keeps the cost of a merge proportional to the
/// variants, which are far fewer than the starts of all files' blocks.
std::int64_t TruthFiles::TruthFile::fill_queue() {
    constexpr std::size_t max_queue_size = 256;
    while ((queue.empty() || !has_variant(queue.back().content)) && queue.size() < max_queue_size &&
           cursor->next_pos() != no_position) {
        cursor->read(queue.emplace_back(cursor->next_pos()).content);
    }
    return queue.empty() ? no_position : queue.back().pos;
}

/// Appends the skipped records up to `pos` that are not variants to `skipped`.
void TruthFiles::TruthFile::advance_to(std::int64_t pos, std::vector<SkippedSite>& skipped) {
    position.clear();
    for (; !queue.empty() && queue.front().pos <= pos; queue.pop_front()) {
        position = std::move(queue.front().content);
        blocks.advance_to(queue.front().pos, position);
        std::ranges::remove_copy_if(position.skipped, std::back_inserter(skipped),
                                    is_skipped_variant);
    }
    position.reference_blocks.clear();
    blocks.advance_to(pos, position);
}

std::int64_t TruthFiles::next_pos() {
    std::int64_t pos = no_position;
    for (TruthFile* file : active_files_)
        pos = std::min(pos, needs_merge_ ? file->fill_queue() : file->cursor->next_pos());
    return pos;
}

void TruthFiles::read_at(std::int64_t pos, PositionRecords<GenotypeRecord>& position) {
    position.clear();
    if (!needs_merge_) {
        if (!active_files_.empty()) active_files_[0]->cursor->read_at(pos, position);
        return;
    }
    for (TruthFile* file : active_files_) file->advance_to(pos, position.skipped);
    merge_position(pos, position);
    if (merged_calls_.is_complete()) return;
    merged_calls_.add(position);
    if (merged_calls_.is_complete()) validate_reference_calls();
}

/// Files of variant sites alone can each be too small for the reader to recognise.
void TruthFiles::validate_reference_calls() const {
    if (!options_.absent_is_reference) merged_calls_.validate(name_, true);
}

void TruthFiles::merge_position(std::int64_t pos, PositionRecords<GenotypeRecord>& position) {
    const auto is_new = [](const auto& entries, const Site& site) {
        return std::ranges::none_of(
            entries, [&](const auto& entry) { return is_same_variant(entry.site, site); });
    };
    bool has_reference_calls = false;
    for (const TruthFile* file : active_files_) {
        has_reference_calls |= file->blocks.covers_position();
        for (const GenotypeRecord& record : file->position.records) {
            if (is_new(position.records, record.site)) position.records.push_back({record.site});
        }
    }
    if (!std::ranges::all_of(position.records, lacks_alt_allele))
        has_reference_calls |= std::erase_if(position.records, lacks_alt_allele) > 0;
    for (const TruthFile* file : active_files_) {
        for (const SkippedSite& skipped : file->position.skipped) {
            if (is_skipped_variant(skipped) && is_new(position.records, skipped.site) &&
                is_new(position.skipped, skipped.site)) {
                position.skipped.push_back(skipped);
            }
        }
    }
    if (position.records.empty() && !has_reference_calls) return;
    Genotypes reference = merge_reference_calls();
    for (GenotypeRecord& record : position.records) {
        record.site.chrom = chrom_;
        record.calls = merge_variant_calls(record.site, reference);
    }
    sort_by_alleles(position.records);
    if (has_reference_calls)
        position.reference_blocks.push_back({.calls = std::move(reference), .block_end = pos});
}

/// REF/REF for the samples that carry no allele here but those that their files list.
Genotypes TruthFiles::merge_reference_calls() const {
    Genotypes calls = options_.absent_is_reference ? Genotypes(samples_.size())
                                                   : make_missing_calls(samples_.size());
    for (const TruthFile* file : active_files_) {
        if (!file->blocks.covers_position() && !has_variant(file->position)) continue;
        for (const std::int32_t sample : file->sample_indices)
            set_bit(calls.missing(), static_cast<std::size_t>(sample));
    }
    for (const TruthFile* file : active_files_) {
        if (file->blocks.covers_position())
            fill_non_carriers(file->blocks.get_calls(), file->sample_indices, calls);
        for (const GenotypeRecord& record : file->position.records) {
            if (lacks_alt_allele(record))
                fill_non_carriers(record.calls, file->sample_indices, calls);
        }
    }
    return calls;
}

Genotypes TruthFiles::merge_variant_calls(const Site& site, const Genotypes& reference) const {
    const auto is_site = [&](const auto& entry) { return is_same_variant(entry.site, site); };
    Genotypes calls = reference;
    // A sample that is called for another ALT of the same kind does not carry this one.
    for (const TruthFile* file : active_files_) {
        if (std::ranges::any_of(file->position.skipped, is_site)) continue;
        const bool lists_all_alleles =
            options_.absent_is_reference || file->blocks.covers_position();
        for (const GenotypeRecord& other : file->position.records) {
            if (other.site.ref[0] == site.ref[0] &&
                (lists_all_alleles || other.site.is_snp() == site.is_snp())) {
                fill_non_carriers(other.calls, file->sample_indices, calls);
            }
        }
    }
    std::vector<Word> is_listed(calls.word_count());
    for (const TruthFile* file : active_files_) {
        const auto record = std::ranges::find_if(file->position.records, is_site);
        if (record == file->position.records.end()) continue;
        Genotypes file_calls = record->calls;
        if (record->site.ref != site.ref) file_calls.swap_alleles();
        for (std::size_t sample = 0; sample < file_calls.size(); ++sample) {
            const auto index = static_cast<std::size_t>(file->sample_indices[sample]);
            const Call call = file_calls.call(sample);
            if (test_bit(is_listed, index) && !test_bit(calls.missing(), index)) {
                if (call.missing || call.alt_count() == calls.call(index).alt_count()) continue;
                throw InputError(
                    format_text("{}: {}: another truth file has a different genotype for sample {}",
                                file->path, site.format_locus(), quote(samples_[index])),
                    "Give each sample's variants in one file only. If the files are of different "
                    "samples with one name, rename them (bcftools reheader --samples).");
            }
            set_bit(is_listed, index);
            calls.set_call(index, call);
        }
    }
    return calls;
}

Counts TruthFiles::finish() {
    validate_reference_calls();
    Counts record_counts;
    for (TruthFile& file : files_) {
        if (!file.cursor) continue;
        add_counts(record_counts, file.cursor->finish());
    }
    return record_counts;
}

}  // namespace imputiq::harmonize
