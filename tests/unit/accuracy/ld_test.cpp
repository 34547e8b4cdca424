#include <catch2/catch.hpp>

#include <array>
#include <cmath>
#include <random>
#include <vector>

#include "accuracy/ld/window.hpp"

namespace imputiq::accuracy {
namespace {

/// The squared Pearson correlation over samples called at both sites; NaN if either is constant.
double compute_naive_r2(const Genotypes& left, const Genotypes& right) {
    double called_count = 0, x = 0, y = 0, xx = 0, yy = 0, xy = 0;  // NOLINT(*-isolate-declaration)
    for (std::size_t sample = 0; sample < left.size(); ++sample) {
        const Call left_call = left.call(sample);
        const Call right_call = right.call(sample);
        if (left_call.missing || right_call.missing) continue;
        called_count += 1;
        x += left_call.alt_count();
        y += right_call.alt_count();
        xx += left_call.alt_count() * left_call.alt_count();
        yy += right_call.alt_count() * right_call.alt_count();
        xy += left_call.alt_count() * right_call.alt_count();
    }
    return std::pow(called_count * xy - x * y, 2) /
           ((called_count * xx - x * x) * (called_count * yy - y * y));
}

TEST_CASE("max r2 equals that of a naive search over all pairs") {
    // The sizes exceed one TagBlock, and the 126 samples that one byte accumulates.
    constexpr std::size_t sample_count = 330;
    constexpr std::int64_t site_count = 360;
    constexpr std::int64_t window_bp = 8;
    const double missing_rate = GENERATE(0.0, 0.1);
    std::mt19937 generator(1);
    const auto sample_bernoulli = [&](double probability) {
        return std::bernoulli_distribution(probability)(generator);
    };
    std::vector<GenotypeRecord> records;
    for (std::int64_t index = 0; index < site_count; ++index) {
        const double frequency = std::array{0.0, 0.01, 0.3, 0.5, 0.98}.at(generator() % 5);
        Genotypes calls(sample_count);
        for (std::size_t sample = 0; sample < sample_count; ++sample) {
            calls.set_call(sample,
                           sample_bernoulli(missing_rate)
                               ? Call{.missing = true}
                               : Call{sample_bernoulli(frequency), sample_bernoulli(frequency)});
        }
        records.push_back({{index < 300 ? "1" : "2", 1 + index % 300, ".", "A", "G"}, calls});
    }

    // Even positions are tags, and odd ones targets.
    LdWindow window(window_bp);
    std::vector<TargetLd> targets;
    for (const GenotypeRecord& record : records) {
        const std::uint64_t is_target = record.site.pos % 2;
        window.add_site(record, 1 - is_target, is_target);
        if (record.site.pos % 70 == 0) targets.append_range(window.take_finished());
    }
    window.finish_chromosome();
    targets.append_range(window.take_finished());

    REQUIRE(targets.size() == site_count / 2);
    for (std::size_t index = 0; index < targets.size(); ++index) {
        const GenotypeRecord& target = records[2 * index];
        double expected_r2 = -1;
        for (const GenotypeRecord& tag : records) {
            if (tag.site.pos % 2 == 0 && tag.site.chrom == target.site.chrom &&
                std::abs(tag.site.pos - target.site.pos) <= window_bp) {
                expected_r2 = std::fmax(expected_r2, compute_naive_r2(target.calls, tag.calls));
            }
        }
        CHECK(targets[index].site == target.site);
        CHECK(targets[index].best.r2 == Approx(expected_r2).margin(1e-12));
        CHECK(targets[index].is_monomorphic ==
              std::isnan(compute_naive_r2(target.calls, target.calls)));
    }
}

TEST_CASE("a target takes the nearest of tied tags, from its own round only") {
    Genotypes calls(4);
    calls.set_call(0, {.first = true});
    LdWindow window(100);
    window.add_site({{"1", 10, ".", "A", "G"}, calls}, 0b01, 0);
    window.add_site({{"1", 50, ".", "A", "G"}, calls}, 0, 0b01);
    window.add_site({{"1", 51, ".", "A", "G"}, calls}, 0b10, 0);
    window.add_site({{"1", 70, ".", "A", "G"}, calls}, 0b11, 0);
    window.finish_chromosome();
    const auto targets = window.take_finished();
    REQUIRE(targets.size() == 1);
    CHECK(targets[0].best.r2 == Approx(1));
    CHECK(targets[0].best.pos == 70);
}

}  // namespace
}  // namespace imputiq::accuracy
