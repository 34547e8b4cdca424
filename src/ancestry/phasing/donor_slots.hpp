#pragma once

#include <cstddef>

#include "ancestry/models/copying/diplotype_chain.hpp"
#include "ancestry/models/copying/donors.hpp"

namespace imputiq::ancestry {

/// Uses at most 512 evenly spaced haplotypes of the ancestry's panel, and all its cohort donors. A
/// panel haplotype has one slot throughout; a cohort haplotype has one only in the windows where it
/// has that ancestry.
[[nodiscard]] copying::DonorSlots assign_donor_slots(const copying::Donors& donors,
                                                     std::size_t ancestry);

}  // namespace imputiq::ancestry
