#include "ancestry/models/copying/haplotype_model.hpp"

#include <algorithm>
#include <optional>

#include "ancestry/models/allele_counts.hpp"
#include "ancestry/models/copying/calling.hpp"
#include "ancestry/models/copying/donors.hpp"
#include "ancestry/models/copying/likelihoods.hpp"
#include "ancestry/models/copying/pair_chain.hpp"
#include "ancestry/models/copying/phaser.hpp"
#include "ancestry/models/copying/proxy_panels.hpp"
#include "ancestry/models/copying/rate_fit.hpp"
#include "ancestry/models/copying/regularization.hpp"
#include "ancestry/models/switch/switch_model.hpp"
#include "util/error.hpp"
#include "util/parallel.hpp"

namespace imputiq::ancestry {
namespace copying {
namespace {

// A bounded training set makes memory and per-sample cost independent of the cohort size.
constexpr std::size_t max_donor_batches = 8;
constexpr std::size_t max_fitting_groups = 16;

constexpr double initial_switch_errors_per_cm = 0.05;
// Markers in LD are correlated, so the independence assumption overstates a window's evidence.
constexpr float frequency_error_probability = 0.33F;
// Errors of cohort donors are correlated, so the weaker regularization for older admixture would
// only make the calls overconfident.
constexpr double max_regularization_generations = 13;
constexpr std::size_t min_samples_for_unsampled = 30;

bool has_unsampled(const ModelInput& input) { return std::ranges::contains(input.sampled, false); }

class HaplotypeModel final : public AncestryModel {
public:
    explicit HaplotypeModel(const ModelInput& input)
        : input_(input),
          windows_(split_into_windows(input)),
          donors_(build_phased_panel(input, windows_)) {
        rates_.switch_errors_per_cm = initial_switch_errors_per_cm;
        rates_.regularization.shrinkage_weights =
            compute_shrinkage_weights(input.panel_counts, input.ancestry_count);
    }

    void fit(Admixture& admixture) override {
        rates_.admixture = admixture;
        const auto batches = select_training_batches(*input_.cohort, max_donor_batches);
        for (const std::size_t index : batches) add_training_batch(input_.cohort->load(index));
        if (input_.cohort->unphased_fraction() > 0)
            phaser_.emplace(train_phaser(input_, donors_, training_groups_, windows_));
        if (has_unsampled(input_)) learn_unsampled(input_, batches);
        // Fitted before cohort donors are added: samples that share an undetected short tract
        // reinforce each other's errors, which biases the generations since admixture downward.
        fit_rates();
        if (input_.cohort->size() > 1) select_donors_by_copying();
        if (!has_unsampled(input_) && input_.cohort->size() >= min_samples_for_unsampled)
            relearn_proxy_ancestries(admixture, batches);
        admixture = rates_.admixture;
    }

    [[nodiscard]] BatchAncestry infer_ancestry(const SampleBatch& batch, const Admixture& admixture,
                                               bool with_posteriors) const override {
        BatchAncestry result;
        result.haplotypes.resize(2 * batch.sample_count);
        if (with_posteriors) {
            for (const MarkerWindow& window : windows_)
                result.posteriors.ends.push_back(window.end);
            result.posteriors.percent.resize(windows_.size() * 2 * batch.sample_count *
                                             input_.ancestry_count);
        }
        PairRates rates = rates_;
        rates.admixture = admixture;
        rates.regularization.error_probabilities = compute_error_probabilities(
            donors_, windows_,
            donors_.has_cohort() ? std::min(admixture.generations, max_regularization_generations)
                                 : admixture.generations);
        const PosteriorCalibration calibration(donors_.has_cohort());
        std::vector<SufficientStatistics> statistics(count_groups(batch));
        parallel_for_each(statistics.size(), [&](std::size_t index) {
            const PatternGroup group = get_phased_group(batch, index);
            const auto posteriors = compute_pair_posteriors(
                group, compute_copying_likelihoods(group, donors_, windows_), windows_, rates);
            call_tracts(group, posteriors, windows_, calibration, result);
            statistics[index] = posteriors.counts.all_samples;
        });
        for (const SufficientStatistics& part : statistics) result.statistics.add(part);
        return result;
    }

    [[nodiscard]] bool is_relearned(std::size_t ancestry) const override {
        return input_.sampled[ancestry] && !uses_panel_[ancestry];
    }

private:
    [[nodiscard]] PatternGroup get_phased_group(const SampleBatch& batch, std::size_t index) const {
        const auto cached = std::ranges::find(
            training_groups_, batch.first_sample + index * lane_count, &PatternGroup::first_sample);
        // Males are processed twice if they are diploid in the pseudoautosomal regions.
        if (cached != training_groups_.end() && cached->has_same_ploidy(batch)) return *cached;
        PatternGroup group = pack_group(batch, index, windows_);
        if (phaser_) phaser_->phase_group(group);
        return group;
    }

    void add_training_batch(const SampleBatch& batch) {
        const std::size_t first = training_groups_.size();
        training_groups_.resize(first + count_groups(batch));
        parallel_for_each(count_groups(batch), [&](std::size_t g) {
            training_groups_[first + g] = pack_group(batch, g, windows_);
        });
    }

    /// An unsampled ancestry has no donors initially. uSWITCH estimates its allele frequencies,
    /// which then identify its haplotypes in the cohort.
    void learn_unsampled(const ModelInput& input, const std::vector<std::size_t>& batches) {
        const auto model = make_switch_model(input, {});
        model->fit(rates_.admixture);
        const auto samples = label_batches(*model, rates_.admixture, *input_.cohort, batches);
        const std::size_t ancestry_count = input_.ancestry_count;
        const auto counts =
            add_counts(count_alleles_by_ancestry(samples, ancestry_count, input.panel_counts),
                       input.panel_counts);
        rates_.regularization = {
            std::vector(windows_.size() * ancestry_count, frequency_error_probability),
            compute_shrinkage_weights(counts, ancestry_count)};
        select_cohort_donors([&](const PatternGroup& group) {
            return compute_frequency_likelihoods(group, counts, ancestry_count, windows_);
        });
        fit_rates();
        select_donors_by_copying();
    }

    void relearn_proxy_ancestries(const Admixture& initial_admixture,
                                  const std::vector<std::size_t>& batches) {
        const auto demoted = demote_proxy_panels(input_, training_groups_, windows_, donors_);
        if (!demoted) return;
        uses_panel_ = demoted->sampled;
        rates_.admixture = initial_admixture;
        rates_.unadmixed.clear();
        learn_unsampled(*demoted, batches);
        fit_rates();
        select_donors_by_copying();
    }

    void select_donors_by_copying() {
        select_cohort_donors([&](const PatternGroup& group) {
            return compute_copying_likelihoods(group, donors_, windows_);
        });
    }

    /// Uses the training segments with a high ancestry posterior as donors.
    void select_cohort_donors(const auto& compute_likelihoods) {
        std::vector<DonorLabels> labels(training_groups_.size());
        parallel_for_each(training_groups_.size(), [&](std::size_t g) {
            const PatternGroup& group = training_groups_[g];
            labels[g] = label_confident_windows(
                group,
                compute_pair_posteriors(group, compute_likelihoods(group), windows_, rates_));
        });
        set_cohort_donors(donors_, input_, windows_, training_groups_, labels);
    }

    /// The copying likelihoods are independent of the rates, so they are computed once.
    void fit_rates() {
        std::vector<const PatternGroup*> groups(
            std::min(training_groups_.size(), max_fitting_groups));
        std::vector<CopyingLikelihoods> likelihoods(groups.size());
        parallel_for_each(groups.size(), [&](std::size_t g) {
            groups[g] = &training_groups_[g * training_groups_.size() / groups.size()];
            likelihoods[g] = compute_copying_likelihoods(*groups[g], donors_, windows_);
        });
        fit_pair_rates(rates_, groups, likelihoods, donors_, windows_);
    }

    const ModelInput& input_;
    MarkerWindows windows_;
    Donors donors_;
    std::vector<bool> uses_panel_ = input_.sampled;
    PairRates rates_;
    std::optional<Phaser> phaser_;
    std::vector<PatternGroup> training_groups_;  ///< phased
};

}  // namespace
}  // namespace copying

bool supports_haplotype_model(const ModelInput& input) {
    return input.reference != nullptr &&
           (!copying::has_unsampled(input) ||
            input.cohort->size() >= copying::min_samples_for_unsampled);
}

std::unique_ptr<AncestryModel> make_haplotype_model(const ModelInput& input) {
    if (input.reference == nullptr) {
        throw InputError("--model haplotype needs --reference and --populations",
                         "Give them, or leave out --model to use allele frequencies.");
    }
    return std::make_unique<copying::HaplotypeModel>(input);
}

}  // namespace imputiq::ancestry
