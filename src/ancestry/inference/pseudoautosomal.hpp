#pragma once

#include <cstdint>

#include "ancestry/models/model.hpp"

namespace imputiq::ancestry {

/// Sets the haploid samples' calls to missing outside `haploid_markers`: one allele of a diploid
/// call is uninformative about either haplotype's fit or frequencies.
void mask_pseudoautosomal(SampleBatch& batch, MarkerRange haploid_markers);

/// A model assigns each sample one ploidy, so a batch with `haploid_samples` is inferred twice:
/// `batch_ancestry` with those samples haploid, and `pseudoautosomal_ancestry` with them diploid.
/// This copies the second into the first outside `haploid_markers`. Inside them, such a sample's
/// second haplotype copies its first. Its tracts end where the ploidy changes, because phase is
/// unknown across that boundary.
void splice_pseudoautosomal(BatchAncestry& batch_ancestry,
                            const BatchAncestry& pseudoautosomal_ancestry,
                            std::uint64_t haploid_samples, MarkerRange haploid_markers,
                            std::size_t ancestry_count);

}  // namespace imputiq::ancestry
