#include "ancestry/models/switch/markov_model.hpp"

#include "ancestry/models/switch/decoding.hpp"
#include "ancestry/models/switch/pair_frequencies.hpp"
#include "ancestry/models/switch/switch_model.hpp"
#include "ancestry/models/switch/training.hpp"

namespace imputiq::ancestry {
namespace {

constexpr std::size_t max_pair_batches = 16;

class MarkovModel final : public AncestryModel {
public:
    MarkovModel(const ModelInput& input, MarkovOptions options)
        : input_(input), options_(options), pruned_model_(make_switch_model(input, {})) {}

    void fit(Admixture& admixture) override {
        // An MHMM mistakes long-range LD for ancestry changes, so uSWITCH estimates the admixture.
        pruned_model_->fit(admixture);
        const auto samples =
            options_.pairs_from_panels
                ? load_panels(input_, MarkerGrid::from_all_markers(input_.cm), max_pair_batches)
                : label_batches(*pruned_model_, admixture, *input_.cohort,
                                select_training_batches(*input_.cohort, max_pair_batches));
        const std::vector<AlleleCounts> empty_prior;
        pairs_ = estimate_pair_frequencies(
            samples, input_.ancestry_count,
            options_.pairs_from_panels ? empty_prior : input_.panel_counts);
    }

    [[nodiscard]] BatchAncestry infer_ancestry(const SampleBatch& batch, const Admixture& admixture,
                                               bool with_posteriors) const override {
        std::vector<HaplotypeChain> chain;
        chain.push_back(make_markov_chain(input_.cm, admixture, pairs_, options_.break_condition));
        BatchAncestry result =
            decode_posteriors(chain, input_.cm, admixture.generations, batch, with_posteriors);

        // SABER's model has no recombination indicators.
        if (options_.break_condition == PairBreak::ancestry_change) result.recombinations.clear();
        return result;
    }

private:
    const ModelInput& input_;
    MarkovOptions options_;
    std::unique_ptr<AncestryModel> pruned_model_;
    std::vector<PairFrequencies> pairs_;
};

}  // namespace

std::unique_ptr<AncestryModel> make_markov_model(const ModelInput& input, MarkovOptions options) {
    return std::make_unique<MarkovModel>(input, options);
}

}  // namespace imputiq::ancestry
