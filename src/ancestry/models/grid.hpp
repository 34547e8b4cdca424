#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "ancestry/models/model.hpp"

namespace imputiq::ancestry {

/// A subset of a parent marker list. Each grid marker represents the nearest parent markers.
struct MarkerGrid {
    std::vector<std::uint32_t> markers;  ///< indices into the parent list
    std::vector<std::uint32_t> ends;     ///< one past the last parent marker each represents
    std::vector<double> cm;

    MarkerGrid() = default;
    MarkerGrid(std::vector<std::uint32_t> selected, const std::vector<double>& all_cm);

    [[nodiscard]] static MarkerGrid from_all_markers(const std::vector<double>& all_cm);

    /// Selects the marker of highest `priority` in each bin of `spacing_cm`.
    [[nodiscard]] static MarkerGrid thin_markers(const std::vector<double>& all_cm,
                                                 double spacing_cm,
                                                 const std::vector<float>& priority);

    [[nodiscard]] std::size_t size() const { return markers.size(); }

    /// The grid's rows of a [marker][ancestry] table.
    [[nodiscard]] std::vector<AlleleCounts> select_rows(const std::vector<AlleleCounts>& table,
                                                        std::size_t ancestry_count) const;

    /// Converts tract ends from grid indices to parent marker indices.
    void expand_to_markers(std::vector<Tracts>& haplotypes) const;
    void expand_to_markers(BatchAncestry& result) const;
};

}  // namespace imputiq::ancestry
