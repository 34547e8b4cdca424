#include "apps/mask/mask.hpp"

#include <nlohmann/json.hpp>

#include <optional>
#include <ranges>

#include "apps/mask/masked_writer.hpp"
#include "harmonize/allele_match.hpp"
#include "harmonize/coverage.hpp"
#include "harmonize/liftover_check.hpp"
#include "io/formats/array_file.hpp"
#include "io/results/cohort_selection.hpp"
#include "util/error.hpp"
#include "util/format.hpp"
#include "util/parallel.hpp"
#include "util/text.hpp"

namespace imputiq::mask {
namespace {

using harmonize::ArrayCoverage;

/// Samples with a lower call rate at the array's sites are listed in a warning.
constexpr double low_call_rate = 0.9;

struct MaskedCallCounts {
    std::vector<std::string> samples;
    std::vector<std::int64_t> missing_call_counts;
    std::int64_t site_count = 0;

    [[nodiscard]] std::vector<std::string> find_samples_below_call_rate(
        double min_call_rate) const {
        std::vector<std::string> names;
        for (std::size_t index = 0; index < samples.size(); ++index) {
            const auto called_count = static_cast<double>(site_count - missing_call_counts[index]);
            if (called_count / static_cast<double>(site_count) < min_call_rate)
                names.push_back(samples[index]);
        }
        return names;
    }
};

/// The array as its files give it, and after liftover if there is a chain.
struct ArrayInput {
    ArrayFile source;
    std::optional<harmonize::Liftover> liftover;
    harmonize::LiftedArray lifted;

    /// The array on the genotypes' genome build.
    [[nodiscard]] const ArrayFile& get_array() const { return liftover ? lifted.array : source; }
};

ArrayInput read_array_input(const MaskSettings& settings, const Region& region, Results& results) {
    // The region is in the genotypes' coordinates, so it applies after liftover.
    ArrayInput input{read_array(settings.array, settings.chain.empty() ? region : Region())};
    if (const auto& chromosomes = input.source.shared_chromosomes; !chromosomes.empty()) {
        results.warn("Several --array files have sites on chromosome " +
                     format_examples(std::ranges::to<std::vector>(chromosomes)) +
                     ". They were joined as one array.");
    }
    if (settings.chain.empty()) return input;
    if (input.source.sites.is_id_list()) {
        results.warn("--chain was not used, because the array is a list of IDs.");
        return input;
    }
    input.lifted =
        input.liftover.emplace(read_chain(settings.chain)).lift_array(input.source, region);
    results.counts("lifted_sites") = input.lifted.strand_counts;
    return input;
}

/// Compares the sites of the genotypes with the array's.
class ArrayComparison {
public:
    ArrayComparison(const ArrayInput& input, const VariantHeader& genotypes_header)
        : input_(&input), header_(&genotypes_header), coverage_(input.get_array(), *header_) {
        if (input.liftover) liftover_check_.emplace(*input.liftover, input.source, input.lifted);
    }

    void add(const Site& site, bool is_on_array) {
        coverage_.add(site, is_on_array);
        if (liftover_check_) liftover_check_->add(site);
    }

    /// Throws if they are on different genome builds. Call it after the last `add`.
    void validate_and_report(const MaskSettings& settings, Results& results);

private:
    const ArrayInput* input_;
    const VariantHeader* header_;
    ArrayCoverage coverage_;
    std::optional<harmonize::LiftoverCheck> liftover_check_;
};

void ArrayComparison::validate_and_report(const MaskSettings& settings, Results& results) {
    const ArrayFile& array = input_->get_array();
    Counts& counts = results.counts("array_sites") = coverage_.count_array_sites();
    counts.insert(array.skipped.begin(), array.skipped.end());
    std::string array_name = describe_array_files(settings.array);
    if (liftover_check_ && input_->liftover) {
        liftover_check_->validate(array_name, settings.genotypes, *header_);
        array_name += " lifted with " + harmonize::describe_chain(input_->liftover->chain());
    }
    coverage_.validate(array_name, settings.genotypes);
    const std::int64_t attempted_count = input_->lifted.attempted_count;
    const std::int64_t failed_count = attempted_count - sum_counts(input_->lifted.strand_counts);
    if (20 * failed_count > attempted_count) {
        results.warn(format_text("--chain could not lift {} of {} array sites, which are excluded.",
                                 failed_count, attempted_count));
    }
    const auto found_count = static_cast<double>(counts["found"]);
    results.summary()["array"] = {
        {"format", array.format},
        {"sites_found", counts["found"]},
        {"match_rate",
         found_count / (found_count + static_cast<double>(counts["absent_from_genotypes"]))},
        {"span_bp", coverage_.compute_span_bp()},
        {"sites_per_mb", found_count * 1e6 / static_cast<double>(coverage_.compute_span_bp())}};
}

/// Reads the next records that are on the array, and adds every site in the region to `comparison`.
bool read_batch(GenotypeReader& reader, ArrayComparison& comparison, std::int64_t& retained_count,
                std::vector<GenotypeRecord>& batch) {
    constexpr std::size_t calls_per_batch = std::size_t{1} << 18;
    const std::size_t batch_size =
        get_batch_scale() * (4 + calls_per_batch / (reader.samples().size() + 100));
    batch.clear();
    for (PositionRecords<GenotypeRecord> position;
         batch.size() < batch_size && reader.next(position);) {
        for (const auto& [site, reason] : position.skipped) {
            if (reason != SkipReason::outside_region) comparison.add(site, false);
        }
        for (GenotypeRecord& record : position.records) {
            comparison.add(record.site, true);
            ++retained_count;
            batch.push_back(std::move(record));
        }
    }
    return !batch.empty();
}

MaskedCallCounts write_masked(const MaskSettings& settings, const ArrayInput& input,
                              const Region& region, std::span<const std::string> excluded_samples,
                              Results& results) {
    Counts& sites = results.counts("sites") = {};
    Counts& calls = results.counts("calls") = {};
    const auto is_on_array = [&array = input.get_array()](const Site& site) {
        return harmonize::has_probe(array.sites, site);
    };
    GenotypeReader reader(settings.genotypes,
                          {.sites = {region, is_on_array, "not_on_array", &sites},
                           .sites_only = settings.sites_only,
                           .pass_only = settings.pass_only,
                           .call_counts = &calls});
    if (!settings.sites_only)
        select_cohort(reader, settings.samples, results, excluded_samples, "low_call_rate");

    MaskedCallCounts masked{reader.samples(), std::vector<std::int64_t>(reader.samples().size())};
    MaskedWriter writer(results.get_output_path(".vcf.gz"), reader, settings.sites_only);
    ArrayComparison comparison(input, reader.header());
    const auto write_batch = [&](std::vector<GenotypeRecord>& batch) {
        results.progress(batch.back().site.format_locus());
        for (GenotypeRecord& record : batch) {
            for_each_bit(record.calls.missing(),
                         [&](auto sample) { ++masked.missing_call_counts[sample]; });
            ++masked.site_count;
            writer.write(std::move(record));
        }
    };
    process_batches<std::vector<GenotypeRecord>>(
        [&](auto& batch) { return read_batch(reader, comparison, sites["kept"], batch); },
        write_batch);
    comparison.validate_and_report(settings, results);
    writer.close();
    return masked;
}

}  // namespace

void run_mask(const MaskSettings& settings, Results& results) {
    if (settings.min_call_rate < 0 || settings.min_call_rate > 1) {
        throw InputError(
            "--min-call-rate is not between 0 and 1: " + format_number(settings.min_call_rate),
            "Give a fraction, such as 0.95.");
    }
    if (settings.sites_only && (settings.min_call_rate > 0 || !settings.samples.empty())) {
        throw InputError(
            "--sites-only reads no calls, so --samples and --min-call-rate do not apply",
            "Omit them, or --sites-only.");
    }
    const Region region = Region::parse(settings.region);
    const ArrayInput array = read_array_input(settings, region, results);
    MaskedCallCounts masked = write_masked(settings, array, region, {}, results);
    if (settings.sites_only) return;

    const auto excluded_samples = masked.find_samples_below_call_rate(settings.min_call_rate);
    if (!excluded_samples.empty())
        masked = write_masked(settings, array, region, excluded_samples, results);

    const auto low_call_rate_samples = masked.find_samples_below_call_rate(low_call_rate);
    results.summary()["low_call_rate_samples"] = low_call_rate_samples;
    if (!low_call_rate_samples.empty()) {
        results.warn(
            "Called at under 90% of the array's sites: " + format_examples(low_call_rate_samples) +
            ". --min-call-rate drops such samples.");
    }
}

}  // namespace imputiq::mask
