#include "scoring/input_checks.hpp"

#include <nlohmann/json.hpp>

#include <cmath>

#include "genome/alleles.hpp"
#include "harmonize/reference_blocks.hpp"
#include "util/error.hpp"
#include "util/format.hpp"

namespace imputiq::scoring {
namespace {

/// Computes the agreement that harmonize/strand.hpp defines from the scoring accumulators.
double compute_strand_agreement(const accuracy::PloidyAccumulators& accumulators) {
    double sum = 0;
    std::int64_t sample_count = 0;
    for (const int ploidy : {1, 2}) {
        const accuracy::GenotypeAccumulator& accumulator =
            accumulators[accuracy::get_ploidy_index(ploidy)];
        const std::int64_t scale = 2 / ploidy;
        sum += static_cast<double>(accumulator.sample_count - scale * accumulator.truth_sum) +
               static_cast<double>(scale * scale * accumulator.truth_dosage_products -
                                   scale * accumulator.dosage_sum) /
                   probability_one;
        sample_count += accumulator.sample_count;
    }
    return sample_count > 0 ? sum / static_cast<double>(sample_count) : NAN;
}

std::int64_t count_inferred_matches(const Counts& matches) {
    return get_count(matches, "absent_read_as_reference") + get_count(matches, "reference_block");
}

void check_overlap(Results& results, const std::string& imputed_name,
                   const std::string& truth_name) {
    const auto count_in_region = [&](const char* group) {
        const Counts& counts = results.counts(group);
        return sum_counts(counts) - get_count(counts, "outside_region") -
               get_count(counts, "chromosome_not_imputed") - get_count(counts, "reference_block");
    };
    const std::int64_t imputed_count = count_in_region("imputed_sites");
    if (imputed_count == 0)
        throw InputError(imputed_name + ": no site is in the region", "Check --region.");
    if (truth_name.empty()) return;
    const Counts& matches = results.counts("allele_matches");
    const std::int64_t match_count = sum_counts(matches) - count_inferred_matches(matches);
    // A small part can lack matches by chance, so mismatched parts are weighted by size.
    const Counts overlap = get_check_counts(results, "overlap");
    if (match_count > 0 && 20 * get_count(overlap, "in_mismatched_parts") <= sum_counts(overlap))
        return;
    const Json evidence = results.summary().value("site_mismatch", Json());
    throw InputError(
        format_text("{}: only {} of its {} sites match one of the {} in {}{}", imputed_name,
                    match_count, imputed_count, count_in_region("truth_sites"), truth_name,
                    evidence.is_string() ? evidence.get<std::string>() : ""),
        "Give both on one genome build, and for the same region.");
}

void check_any_scored(Results& results, const std::string& imputed_name) {
    if (get_count(results.counts("imputed_sites"), "scored") > 0) return;
    std::string classes;
    for (const auto& [reason, count] : results.counts("imputed_sites"))
        classes += format_text("{}{} {}", classes.empty() ? "" : ", ", count, reason);
    throw InputError(imputed_name + ": no variant is left to score (" + classes + ")",
                     "Check that --typed is the masked file, and --truth the full one.");
}

void check_typed_flags(Results& results, const std::string& imputed_name) {
    const Counts typed = get_check_counts(results, "typed_flags");
    const std::int64_t listed_and_flagged_count = get_count(typed, "listed_and_flagged");
    const std::int64_t listed_only_count = get_count(typed, "listed_only");
    const std::int64_t flagged_only_count = get_count(typed, "flagged_only");
    const std::int64_t not_held_out_count = get_count(typed, "flagged_in_holdout_round");
    if (not_held_out_count > get_count(results.counts("imputed_sites"), "scored")) {
        throw InputError(
            format_text("{}: the imputer flags {} sites as typed in the round whose --typed file "
                        "holds them out, so these rounds are not the ones that were imputed",
                        imputed_name, not_held_out_count),
            "Give each --imputed the file that was uploaded for it as --typed, in the same order.");
    }
    constexpr std::int64_t min_mismatch_count = 10;
    if (listed_and_flagged_count + flagged_only_count > 0 &&
        listed_only_count >= min_mismatch_count && listed_only_count > listed_and_flagged_count) {
        throw InputError(
            format_text("{}: --typed is not the imputer's input: of its {} sites there, only {} "
                        "are flagged as typed, and it lacks {} that are",
                        imputed_name, listed_only_count + listed_and_flagged_count,
                        listed_and_flagged_count, flagged_only_count),
            "Give the file that was imputed as --typed, or omit --typed to use the flags alone.");
    }
    if (flagged_only_count + not_held_out_count > 0) {
        results.warn(format_text(
            "The imputer flags {} sites as typed that --typed lacks. They are not scored.",
            flagged_only_count + not_held_out_count));
    }
}

/// Without typed flags, unmasked sites are detectable only by implausibly perfect accuracy.
void check_truth_copies(Results& results, const std::string& imputed_name) {
    const Counts copies = get_check_counts(results, "truth_copies");
    const std::int64_t identical_count = get_count(copies, "identical");
    const std::int64_t informative_count = identical_count + get_count(copies, "different");
    if (has_typed_flags(results) || informative_count < 100 ||
        100 * identical_count < 99 * informative_count)
        return;
    throw InputError(
        format_text("{}: {} of {} polymorphic sites outside --typed equal the truth with "
                    "certainty in every sample, so they were not masked",
                    imputed_name, identical_count, informative_count),
        "Give the file that was imputed as --typed, and check that --imputed is not the truth.");
}

void check_reference_alleles(Results& results, const std::string& imputed_name) {
    const Counts& matches = results.counts("allele_matches");
    const std::int64_t inferred_count = count_inferred_matches(matches);
    const std::int64_t swapped_count =
        get_count(matches, "swapped") + get_count(matches, "flipped_and_swapped");
    harmonize::validate_inferred_reference(imputed_name, swapped_count,
                                           sum_counts(matches) - inferred_count, inferred_count);
}

}  // namespace

void ScoredEvidence::add(const VariantScores& scores,
                         const accuracy::PloidyAccumulators& accumulators) {
    strand.add_agreement(scores.site, compute_strand_agreement(accumulators));
    if (is_strand_ambiguous(scores.site)) ++ambiguous_count;
    // Variants with fewer minor alleles are often imputed without error.
    constexpr std::int64_t min_minor_count = 10;
    if (scores.minor.minor() < min_minor_count) return;
    ++informative_count;
    // Dosages alone have no concordance.
    if (scores.r2 > 1 - 1e-9 && !(scores.concordance < 1)) ++identical_count;
}

void ScoredEvidence::merge(const ScoredEvidence& other) {
    strand.merge(other.strand);
    ambiguous_count += other.ambiguous_count;
    informative_count += other.informative_count;
    identical_count += other.identical_count;
}

void add_check_counts(Results& results, const std::string& group, const Counts& counts) {
    Counts sums = get_check_counts(results, group);
    add_counts(sums, counts);
    if (!sums.empty()) results.summary()["checks"][group] = sums;
}

Counts get_check_counts(Results& results, const std::string& group) {
    return results.summary().value("checks", Json::object()).value(group, Counts());
}

bool has_typed_flags(Results& results) {
    const Counts typed = get_check_counts(results, "typed_flags");
    return sum_counts(typed) > get_count(typed, "listed_only");
}

void check_counts(Results& results, const std::string& imputed_name,
                  const std::string& truth_name) {
    check_overlap(results, imputed_name, truth_name);
    check_typed_flags(results, imputed_name);
    check_any_scored(results, imputed_name);
    check_truth_copies(results, imputed_name);
    check_reference_alleles(results, imputed_name);
}

void check_merged_strands(Results& results) {
    const Counts evidence = get_check_counts(results, "strand");
    const std::int64_t ambiguous_count = get_count(evidence, "ambiguous_scored");
    const auto conflict = harmonize::StrandEvidence(evidence).find_conflict();
    if (!conflict || ambiguous_count == 0) return;
    throw InputError(
        format_text("the parts together differ from the truth in strand ({}), and parts too small "
                    "to show it have scored {} A/T and C/G SNPs",
                    *conflict, ambiguous_count),
        "Score every part again with --exclude-ambiguous, or score the whole in one run.");
}

}  // namespace imputiq::scoring
