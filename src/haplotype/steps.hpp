#pragma once

#include <span>
#include <vector>

#include "haplotype/li_stephens.hpp"

namespace imputiq::haplotype {

/// The steps of one sample's model, and their genetic positions.
struct StepSequence {
    std::vector<Step> steps;
    std::vector<double> positions_cm;

    /// A step has at most one heterozygote, and spans at most `max_length_cm`.
    /// Steps with no marker lie at `first_cm` and `last_cm`, and in wide gaps, so that state
    /// probabilities can be interpolated anywhere between.
    void build(const Diplotype& sample, std::span<const double> markers_cm, double max_length_cm,
               double first_cm, double last_cm);

private:
    void append_step(std::size_t block, double position_cm);
};

}  // namespace imputiq::haplotype
