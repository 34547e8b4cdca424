#include "ancestry/models/switch/switch_model.hpp"

#include <optional>

#include "ancestry/models/lamp/lamp.hpp"
#include "ancestry/models/switch/switch_fit.hpp"

namespace imputiq::ancestry {
namespace {

class SwitchModel final : public AncestryModel {
public:
    SwitchModel(const ModelInput& input, SwitchOptions options)
        : input_(input), options_(options) {}

    void fit(Admixture& admixture) override {
        fit_ = fit_switch(input_, admixture, options_.is_pruned);
        weights_ = {fit_.compute_weights()};
    }

    [[nodiscard]] BatchAncestry infer_ancestry(const SampleBatch& batch, const Admixture& admixture,
                                               bool with_posteriors) const override {
        return fit_.infer_ancestry(batch, admixture, weights_, with_posteriors);
    }

private:
    const ModelInput& input_;
    SwitchOptions options_;
    SwitchFit fit_;
    std::vector<std::vector<AlleleWeights>> weights_;
};

class LampModel final : public AncestryModel {
public:
    explicit LampModel(const ModelInput& input) : input_(input) {}

    void fit(Admixture& admixture) override {
        // LAMP's windows cannot resolve close breakpoints, so the HMM estimates free parameters.
        const bool is_fixed = admixture.is_generations_fixed && admixture.is_fractions_fixed;
        const bool has_panels = input_.sampled.front();
        fit_ = is_fixed ? initialize_switch(input_, admixture, true)
                        : fit_switch(input_, admixture, true);
        const TrainingSet& retained = fit_.retained;
        lamp_ = has_panels ? Lamp(retained.grid.cm, admixture, retained.prior)
                           : Lamp(retained.grid.cm, admixture, retained.cohort);
    }

    [[nodiscard]] BatchAncestry infer_ancestry(const SampleBatch& batch, const Admixture& admixture,
                                               bool /*with_posteriors*/) const override {
        LabeledBatch samples{fit_.select_retained_markers(batch)};
        samples.haplotypes = lamp_->infer_ancestry(samples.batch, admixture);
        BatchAncestry result{
            samples.haplotypes,
            compute_tract_statistics(samples, fit_.retained.grid.cm, input_.ancestry_count)};
        fit_.expand_to_markers(result);
        return result;
    }

private:
    const ModelInput& input_;
    SwitchFit fit_;
    std::optional<Lamp> lamp_;
};

}  // namespace

std::unique_ptr<AncestryModel> make_switch_model(const ModelInput& input, SwitchOptions options) {
    return std::make_unique<SwitchModel>(input, options);
}

std::unique_ptr<AncestryModel> make_lamp_model(const ModelInput& input) {
    return std::make_unique<LampModel>(input);
}

}  // namespace imputiq::ancestry
