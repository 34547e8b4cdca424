#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "report/statistics/accuracy_sums.hpp"
#include "report/table.hpp"

namespace imputiq::report {

/// Accuracy in windows of equal width, which doubles when there are over `max_window_count`.
class WindowedAccuracy {
public:
    struct AccuracyWindow {
        std::size_t chromosome = 0;
        std::int64_t index = 0;
        std::int64_t typed_count = 0;
        ClassAccuracySums untyped{};

        void add(const AccuracyWindow& other);
    };

    /// Every width is a multiple of this.
    static constexpr std::int64_t min_width_bp = 20'000;

    WindowedAccuracy(std::int64_t width_bp, std::size_t max_window_count)
        : width_bp_(width_bp), max_window_count_(max_window_count) {}

    void start_chromosome(const std::string& name) { chromosomes_.push_back(name); }

    /// The window of `pos`. Positions must ascend within a chromosome.
    AccuracyWindow& get_window(std::int64_t pos);

    /// Adds windows of width `min_width_bp` at later positions of the current chromosome.
    void add(const WindowedAccuracy& narrow_windows);

    [[nodiscard]] std::size_t count_chromosomes() const { return chromosomes_.size(); }

    /// Only the `max_plotted_chromosomes` with most variants: a draft assembly can have thousands.
    [[nodiscard]] ReportTable make_mean_table(const AccuracyMeasure& measure) const;

    /// Consecutive windows whose mean over common variants is `low_accuracy_margin` below the
    /// overall mean, lowest first.
    [[nodiscard]] ReportTable find_low_accuracy_regions(const AccuracyMeasure& measure) const;

private:
    void double_width();
    [[nodiscard]] std::vector<bool> select_chromosomes() const;

    std::int64_t width_bp_;
    std::size_t max_window_count_;
    std::vector<std::string> chromosomes_;
    std::vector<AccuracyWindow> windows_;
};

inline constexpr std::size_t max_plotted_chromosomes = 100;

/// The minimum deficit from the run's mean of a low-accuracy window.
inline constexpr double low_accuracy_margin = 0.15;

}  // namespace imputiq::report
