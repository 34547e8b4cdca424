#include "ancestry/models/models.hpp"

#include "ancestry/models/copying/haplotype_model.hpp"
#include "ancestry/models/switch/markov_model.hpp"
#include "ancestry/models/switch/switch_model.hpp"

namespace imputiq::ancestry {

std::vector<std::string> get_model_names() {
    return {"haplotype", "uswitch", "switch", "switch-mhmm", "mhmm", "lamp", "mcmc"};
}

ModelSelection select_model(const AncestrySettings& settings, const ModelInput& input) {
    if (!settings.model.empty()) return {settings.model, "given by --model"};
    if (input.reference == nullptr) return {"uswitch", "there are no reference haplotypes to copy"};
    if (supports_haplotype_model(input))
        return {"haplotype", "there are reference haplotypes to copy"};
    return {"uswitch", "the haplotype model needs more samples to learn an unsampled ancestry"};
}

std::unique_ptr<AncestryModel> make_model(const std::string& name, const AncestrySettings& settings,
                                          const ModelInput& input, McmcTrace& trace) {
    if (name == "haplotype") return make_haplotype_model(input);
    if (name == "lamp") return make_lamp_model(input);
    if (name == "mhmm" || name == "switch-mhmm") {
        const auto break_condition =
            name == "mhmm" ? PairBreak::ancestry_change : PairBreak::recombination;
        return make_markov_model(input, {break_condition, settings.pairs == "panels"});
    }
    if (name == "mcmc") {
        const McmcOptions options{!settings.mcmc_unpruned, settings.mcmc_start == "lamp",
                                  static_cast<std::size_t>(settings.mcmc_iterations)};
        return make_mcmc_model(input, options, trace);
    }
    return make_switch_model(input, {name == "uswitch"});
}

}  // namespace imputiq::ancestry
