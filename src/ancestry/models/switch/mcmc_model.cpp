#include "ancestry/models/switch/mcmc_model.hpp"

#include <boost/random/beta_distribution.hpp>

#include <algorithm>

#include "ancestry/models/switch/expectation_step.hpp"
#include "ancestry/models/switch/switch_fit.hpp"
#include "util/random.hpp"

namespace imputiq::ancestry {
namespace {

constexpr std::size_t retained_sample_count = 20;
constexpr std::size_t max_traced_markers = 100;

std::vector<AlleleWeights> sample_frequencies(const std::vector<AlleleCounts>& counts,
                                              RandomGenerator& random) {
    std::vector<AlleleWeights> weights;
    weights.reserve(counts.size());
    for (const auto [ref, alt] : counts) {
        const double sampled_frequency =
            boost::random::beta_distribution<double>(alt + 1.0, ref + 1.0)(random.engine());
        const auto p = static_cast<float>(std::clamp(sampled_frequency, 1e-6, 1 - 1e-6));
        weights.push_back({1 - p, p});
    }
    return weights;
}

class McmcModel final : public AncestryModel {
public:
    McmcModel(const ModelInput& input, McmcOptions options, McmcTrace& trace)
        : input_(input), options_(options), trace_(trace) {}

    void fit(Admixture& admixture) override {
        // As in the paper, the hyperparameters are fixed; so are the markers, at uSWITCH's.
        fit_ = fit_switch(input_, admixture, options_.is_pruned);
        fit_.tempering = Tempering::none;
        const TrainingSet& retained = fit_.retained;
        Admixture admixture_copy = admixture;
        auto counts = options_.lamp_start ? estimate_lamp_counts(retained, admixture_copy)
                                          : std::vector<AlleleCounts>(retained.prior.size());
        const ExpectationStep expectation_step(retained.grid.cm, retained.cohort, Tempering::none);
        RandomGenerator random(input_.seed);
        const std::size_t burn_in = options_.iteration_count / 10;
        const std::size_t thinning =
            (options_.iteration_count - burn_in + retained_sample_count - 1) /
            retained_sample_count;
        trace_.clear();
        for (std::size_t iteration = 0; iteration < options_.iteration_count; ++iteration) {
            auto weights =
                sample_frequencies(add_counts(std::move(counts), retained.prior), random);
            counts = expectation_step.run(admixture, weights, PathMode::sampled, random.engine()())
                         .counts;
            if (iteration < burn_in) continue;
            record_trace(weights);
            if ((options_.iteration_count - 1 - iteration) % thinning == 0)
                sampled_weights_.push_back(std::move(weights));
        }
    }

    /// Averaging exact posteriors over the sampled frequencies (Rao-Blackwellization) has lower
    /// variance than counting sampled paths, and also applies outside the training set.
    [[nodiscard]] BatchAncestry infer_ancestry(const SampleBatch& batch, const Admixture& admixture,
                                               bool with_posteriors) const override {
        return fit_.infer_ancestry(batch, admixture, sampled_weights_, with_posteriors);
    }

private:
    void record_trace(const std::vector<AlleleWeights>& weights) {
        const std::size_t marker_count = fit_.retained.grid.size();
        const std::size_t traced_count = std::min(max_traced_markers, marker_count);
        std::vector<float>& row = trace_.emplace_back();
        for (std::size_t index = 0; index < traced_count; ++index) {
            for (std::size_t k = 0; k < input_.ancestry_count; ++k) {
                row.push_back(
                    weights[index * marker_count / traced_count * input_.ancestry_count + k][1]);
            }
        }
    }

    const ModelInput& input_;
    McmcOptions options_;
    McmcTrace& trace_;
    SwitchFit fit_;
    std::vector<std::vector<AlleleWeights>> sampled_weights_;
};

}  // namespace

std::unique_ptr<AncestryModel> make_mcmc_model(const ModelInput& input, McmcOptions options,
                                               McmcTrace& trace) {
    return std::make_unique<McmcModel>(input, options, trace);
}

}  // namespace imputiq::ancestry
