#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "genome/haplotype_dosages.hpp"

namespace imputiq::haplotype {

/// Corrects the probability of a minor allele for what the copying model ignores: a rare allele is
/// often younger than the common ancestor of a haplotype and its template. The correction is the
/// mean residual of panel haplotypes that were imputed from the others, interpolated by
/// probability within classes of minor allele count.
class DosageCalibration {
public:
    /// How many equal intervals of probability each class has in the table.
    static constexpr std::size_t table_resolution = 1000;

    void add_prediction(std::uint32_t minor_count, float probability, bool has_minor_allele);
    /// Adds the predictions of one sample, whose errors are correlated.
    void add_sample(const DosageCalibration& sample);

    /// The corrected probability is at get_table_offset + round(probability * table_resolution).
    [[nodiscard]] std::vector<Percent> build_table() const;
    /// `Count` is std::uint32_t or Words.
    template <class Count>
    [[gnu::always_inline]] static Count get_table_offset(const Count& minor_count) {
        return get_class(minor_count) * std::uint32_t{table_resolution + 1};
    }

private:
    static constexpr std::size_t class_count = 10;
    static constexpr std::size_t knot_count = 11;

    struct Knot {
        double residual = 0;
        double weight = 0;
        double sample_squares = 0;  ///< The sum of each sample's squared `residual`.

        [[nodiscard]] double compute_correction() const;
    };

    /// 1, 2, 3 to 4, 5 to 8 and so on.
    template <class Count>
    [[gnu::always_inline]] static Count get_class(const Count& minor_count) {
        Count index{};
#pragma GCC unroll 16
        for (std::size_t power = 0; power + 1 < class_count; ++power)
            index += minor_count > (1U << power) ? 1U : 0U;
        return index;
    }
    static void for_each_knot(float probability, auto&& visit);

    std::array<std::array<Knot, knot_count>, class_count> knots_{};
};

}  // namespace imputiq::haplotype
