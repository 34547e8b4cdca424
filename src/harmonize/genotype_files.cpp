#include "harmonize/genotype_files.hpp"

#include <algorithm>
#include <iterator>
#include <ranges>
#include <utility>

#include "util/error.hpp"
#include "util/text.hpp"

namespace imputiq::harmonize {
namespace {

auto get_alleles(const GenotypeRecord& record) {
    return std::tie(record.site.ref, record.site.alt);
}

const Site& get_any_site(const PositionRecords<GenotypeRecord>& position) {
    return position.records.empty() ? position.skipped[0].site : position.records[0].site;
}

}  // namespace

void sort_by_alleles(std::vector<GenotypeRecord>& records) {
    std::ranges::stable_sort(records, {}, get_alleles);
}

GenotypeFiles::GenotypeFiles(std::span<const std::string> paths, GenotypeOptions options,
                             const Interval& window, const ChromosomePredicate& is_needed)
    : GenotypeFiles({std::from_range, paths | std::views::transform([&](const std::string& path) {
                                          return scan_file(path, window, is_needed);
                                      })},
                    std::move(options), window) {}

GenotypeFiles::GenotypeFiles(std::vector<FileScan> scans, GenotypeOptions options,
                             const Interval& window)
    : options_(std::move(options)),
      samples_(std::move(scans.at(0).samples)),
      file_sample_count_(samples_.size()) {
    options_.sites.is_selected = [window](const Site& site) { return window.contains(site.pos); };
    for (FileScan& scan : scans) {
        const std::size_t file_index = paths_.size();
        paths_.push_back(scan.path);
        ranges_.push_back(scan.indexed.transform([](const auto& part) { return part.range; }));
        if (declared_build_.empty()) declared_build_ = scan.declared_build;
        contig_lengths_.merge(scan.contig_lengths);
        add_counts(excluded_counts_, scan.excluded_counts);
        for (FileChromosome& chromosome : scan.chromosomes) {
            chromosome.file_index = file_index;
            file_chromosomes_[get_chromosome_key(chromosome.name)].push_back(chromosome);
        }
        if (!scan.indexed) continue;
        for (const std::string& name : scan.indexed->chromosomes) {
            auto& entries = file_chromosomes_[get_chromosome_key(name)];
            if (entries.empty()) entries.push_back({.file_index = file_index, .name = name});
        }
    }
}

GenotypeFiles::FileScan GenotypeFiles::scan_file(const std::string& path, const Interval& window,
                                                 const ChromosomePredicate& is_needed) {
    FileScan scan{.path = path};
    if (is_needed) scan.indexed = find_indexed_range(path, is_needed, window);
    GenotypeReader reader(
        path, {.sites_only = true,
               .range = scan.indexed.transform([](const auto& part) { return part.range; })});
    if (reader.samples().empty())
        throw InputError(path + ": the file has no samples", "Give a file with genotypes.");
    scan.samples = reader.samples();
    scan.declared_build = reader.header().declared_build;
    scan.contig_lengths = reader.header().contig_lengths;

    std::vector<FileChromosome>& scanned = scan.chromosomes;
    bool is_chromosome_needed = true;
    PositionRecords<GenotypeRecord> position;
    while (reader.next(position)) {
        const bool is_usable = !position.records.empty();
        const Site& site = get_any_site(position);
        const std::int64_t site_count = std::ssize(position.records) + std::ssize(position.skipped);
        if (!is_usable && position.skipped[0].reason == SkipReason::unplaced) {
            scan.excluded_counts["unplaced"] += site_count;
            continue;
        }
        if (scanned.empty() || scanned.back().name != site.chrom) {
            scanned.push_back({.name = site.chrom, .rank_in_file = scanned.size()});
            is_chromosome_needed = !scan.indexed || is_needed(site.chrom);
        }
        if (!is_chromosome_needed || !window.contains(site.pos)) {
            scan.excluded_counts["outside_region"] += site_count;
            continue;
        }
        scanned.back().span.extend(site.pos);
        scanned.back().site_count += site_count;
    }
    return scan;
}

std::string GenotypeFiles::name() const {
    if (paths_.size() == 1) return paths_.front();
    return paths_.front() + " and " + std::to_string(paths_.size() - 1) + " more";
}

std::set<std::string> GenotypeFiles::get_keys() const {
    return std::ranges::to<std::set>(std::views::keys(file_chromosomes_));
}

std::set<std::size_t> GenotypeFiles::find_file_indices(std::span<const std::string> keys) const {
    std::set<std::size_t> indices;
    for (const std::string& key : keys) {
        for (const FileChromosome& chromosome : get_file_chromosomes(key))
            indices.insert(chromosome.file_index);
    }
    return indices;
}

void GenotypeFiles::select_samples(std::vector<std::string> names) {
    samples_ = std::move(names);
    streams_.clear();
    prefetched_.clear();
}

GenotypeReader GenotypeFiles::open_reader(std::size_t file_index) const {
    GenotypeOptions options = options_;
    options.range = ranges_[file_index];
    GenotypeReader reader(paths_[file_index], std::move(options));
    if (reader.samples().size() != file_sample_count_) {
        throw InputError(paths_[file_index] + ": it has " +
                             std::to_string(reader.samples().size()) + " samples, and " +
                             paths_.front() + " has " + std::to_string(file_sample_count_),
                         "Give files of the same samples, one for each chromosome.");
    }
    reader.select_samples(samples_);
    return reader;
}

void GenotypeFiles::start_chromosome(std::span<const std::string> chromosome_keys) {
    std::vector<ChromosomeStream> previous_streams = std::exchange(streams_, {});
    for (const std::string& key : chromosome_keys) {
        const auto entries = file_chromosomes_.find(key);
        if (entries == file_chromosomes_.end()) continue;
        for (const FileChromosome& file_chromosome : entries->second) {
            if (file_chromosome.site_count == 0) continue;
            const auto reusable = std::ranges::find(
                previous_streams, file_chromosome.file_index,
                [](const ChromosomeStream& stream) { return stream.file_chromosome->file_index; });
            ChromosomeStream& stream = streams_.emplace_back();
            if (reusable != previous_streams.end()) {
                stream = std::move(*reusable);
                previous_streams.erase(reusable);
            }
            stream.file_chromosome = &file_chromosome;
            start_stream(stream);
        }
    }
}

void GenotypeFiles::start_stream(ChromosomeStream& stream) {
    const FileChromosome& target = *stream.file_chromosome;
    stream.prefetched.reset();
    if (stream.cursor && target.rank_in_file < stream.cursor_rank && !prefetched_.contains(&target))
        prefetch_chromosomes(target);
    if (auto node = prefetched_.extract(&target)) {
        stream.prefetched = std::move(node.mapped());
        return;
    }
    if (!stream.cursor)
        stream.cursor.emplace(
            [this, file_index = target.file_index] { return open_reader(file_index); });
    stream.cursor->start_exact_chromosome(target.name);
    stream.cursor_rank = target.rank_in_file;
    PositionRecords<GenotypeRecord> discarded;
    stream.cursor->read_at(target.span.first - 1, discarded);
}

/// Each backward seek reads the file from its start, which is quadratic for thousands of scaffolds.
/// So one pass loads `first` and the chromosomes that follow it by name, within a memory budget.
void GenotypeFiles::prefetch_chromosomes(const FileChromosome& first) {
    std::vector<const FileChromosome*> upcoming;
    for (const FileChromosome& candidate :
         file_chromosomes_ | std::views::values | std::views::join) {
        if (candidate.file_index == first.file_index && candidate.site_count > 0 &&
            !is_chromosome_before(candidate.name, first.name))
            upcoming.push_back(&candidate);
    }
    std::ranges::sort(upcoming, is_chromosome_before, &FileChromosome::name);
    const std::int64_t site_bytes = std::ssize(samples_) + 512;
    std::int64_t remaining_bytes = std::int64_t{256} << 20;
    std::map<std::string, const FileChromosome*> selected;
    for (const FileChromosome* candidate : upcoming) {
        remaining_bytes -= candidate->site_count * site_bytes;
        if (remaining_bytes < 0) break;
        selected[candidate->name] = candidate;
    }
    if (selected.size() < 2) return;

    prefetched_.clear();
    GenotypeReader reader = open_reader(first.file_index);
    for (const Site* site = reader.peek(); site != nullptr; site = reader.peek()) {
        const auto match = selected.find(site->chrom);
        if (match == selected.end()) {
            reader.skip_chromosome();
            continue;
        }
        const bool is_in_span = match->second->span.contains(site->pos);
        PositionRecords<GenotypeRecord> position;
        reader.next(position);
        if (is_in_span) prefetched_[match->second].push_back(std::move(position));
    }
}

std::int64_t GenotypeFiles::ChromosomeStream::next_pos() {
    if (prefetched)
        return prefetched->empty() ? no_position : get_any_site(prefetched->front()).pos;
    const std::int64_t pos = cursor->next_pos();
    return pos <= file_chromosome->span.last ? pos : no_position;
}

void GenotypeFiles::ChromosomeStream::read(PositionRecords<GenotypeRecord>& position) {
    if (!prefetched) return cursor->read(position);
    position = std::move(prefetched->front());
    prefetched->pop_front();
}

std::int64_t GenotypeFiles::next_pos() {
    std::int64_t pos = no_position;
    for (ChromosomeStream& stream : streams_) pos = std::min(pos, stream.next_pos());
    return pos;
}

void GenotypeFiles::read_at(std::int64_t pos, PositionRecords<GenotypeRecord>& position) {
    position.clear();
    PositionRecords<GenotypeRecord> stream_position;
    for (ChromosomeStream& stream : streams_) {
        if (stream.next_pos() != pos) continue;
        stream.read(stream_position);
        std::ranges::move(stream_position.skipped, std::back_inserter(position.skipped));
        for (GenotypeRecord& record : stream_position.records) {
            const auto duplicate =
                std::ranges::find(position.records, get_alleles(record), get_alleles);
            if (duplicate == position.records.end()) {
                position.records.push_back(std::move(record));
            } else if (duplicate->has_same_data(record)) {
                position.skipped.push_back({std::move(record.site), SkipReason::duplicate});
            } else {
                throw InputError(
                    paths_[stream.file_chromosome->file_index] + ": " + record.site.format_locus() +
                        ": another input file has different genotypes for this variant",
                    "Give each variant in one file only.");
            }
        }
    }
    if (streams_.size() > 1) sort_by_alleles(position.records);
}

}  // namespace imputiq::harmonize
