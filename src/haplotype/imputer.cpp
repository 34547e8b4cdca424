#include "haplotype/imputer.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "haplotype/allele_predictor.hpp"
#include "haplotype/cohort_phaser.hpp"
#include "haplotype/rare_phasing.hpp"
#include "haplotype/window_haplotypes.hpp"
#include "util/parallel.hpp"
#include "util/simd.hpp"

namespace imputiq::haplotype {
namespace {

constexpr std::size_t fit_state_count = 256;
constexpr std::size_t batch_bytes = std::size_t{8} << 20;

/// In a larger panel, more haplotypes tie for the longest match. Leave-one-out repeats the
/// imputation for many arrays, and accepts about 1% more error.
std::size_t compute_state_count(const Window& window) {
    if (!window.families.empty()) return 256;
    return window.panel.haplotype_count < 8192 ? 384 : 1024;
}

/// Leave-one-out shares state probabilities over the span of a few markers, which costs under 0.001
/// of r² with sparse arrays.
double compute_max_segment_cm(const Window& window, std::span<const double> markers_cm,
                              const CopyingModel& model) {
    const double resolution_cm = model.compute_resolution_cm();
    if (window.families.empty() || markers_cm.empty()) return 2 * resolution_cm;
    const double spacing_cm =
        (markers_cm.back() - markers_cm.front()) / static_cast<double>(markers_cm.size());
    return std::clamp(4 * spacing_cm, 2 * resolution_cm, 6 * resolution_cm);
}

/// Imputes samples one at a time from the panel of a window, on any thread.
class PanelCopier {
public:
    PanelCopier(const Window& window, const WindowHaplotypes& haplotypes, const CopyingModel& model,
                std::span<SampleModel> workspaces)
        : window_(window),
          markers_cm_(haplotypes.markers_cm),
          model_(model),
          index_(haplotypes.panel),
          predictor_(window, compute_max_segment_cm(window, markers_cm_, model)),
          workspaces_(workspaces),
          states_(workspaces.size()),
          probabilities_(workspaces.size()) {
        for (const auto& variant : window.variants) minor_counts_.push_back(variant->panel.count);
        minor_counts_.resize(pad_to_lanes(minor_counts_.size()));
    }

    /// The result is valid until the calling thread's next call.
    const AlleleProbabilities& predict(const TargetSample& sample, HaplotypeRange excluded) {
        const std::size_t slot = get_thread_index();
        states_[slot].select(index_, sample.phasings, excluded, compute_state_count(window_));
        workspaces_[slot].compute_posteriors(model_, states_[slot], markers_cm_, sample,
                                             window_.variants.front()->position_cm,
                                             window_.variants.back()->position_cm);
        predictor_.predict(states_[slot], workspaces_[slot], excluded, probabilities_[slot]);
        return probabilities_[slot];
    }

    /// The panel's minor allele count at each variant, without the `excluded` haplotypes, padded
    /// like the probabilities.
    [[nodiscard]] std::vector<std::uint32_t> count_minor_alleles(HaplotypeRange excluded) const {
        std::vector<std::uint32_t> counts = minor_counts_;
        for (std::uint32_t index = 0; index < excluded.count; ++index) {
            predictor_.for_each_minor_allele(excluded.first + index,
                                             [&](std::uint32_t variant) { --counts[variant]; });
        }
        return counts;
    }

    /// Imputes one sample of the panel from the others.
    DosageCalibration cross_validate(HaplotypeRange own) {
        const HaplotypeMatrix& panel = index_.haplotypes();
        TargetSample sample{PhaseStatus::phased, {Diplotype(panel.block_count())}};
        for (std::size_t block = 0; block < panel.block_count(); ++block) {
            sample.phasings.front()[block].alleles = {panel.row(block)[own.first],
                                                      panel.row(block)[own.first + own.count - 1]};
        }
        const AlleleProbabilities& probabilities = predict(sample, own);
        const std::vector<std::uint32_t> counts = count_minor_alleles(own);
        DosageCalibration calibration;
        constexpr float min_probability = 0.5F / DosageCalibration::table_resolution;
        for (std::uint32_t side = 0; side < own.count; ++side) {
            std::vector<bool> has_minor_allele(counts.size());
            predictor_.for_each_minor_allele(
                own.first + side, [&](std::uint32_t variant) { has_minor_allele[variant] = true; });
            for (std::size_t variant = 0; variant < counts.size(); ++variant) {
                const float probability = probabilities[side][variant];
                if (probability < min_probability || window_.variants[variant]->is_marker) continue;
                calibration.add_prediction(counts[variant], probability, has_minor_allele[variant]);
            }
        }
        return calibration;
    }

private:
    const Window& window_;
    std::span<const double> markers_cm_;
    CopyingModel model_;
    PbwtIndex index_;
    AllelePredictor predictor_;
    std::vector<std::uint32_t> minor_counts_;
    std::span<SampleModel> workspaces_;
    std::vector<MosaicStates> states_;
    std::vector<AlleleProbabilities> probabilities_;
};

/// Turns probabilities of the minor allele into calibrated dosages of ALT.
class DosageEncoder {
public:
    DosageEncoder(const Window& window, const DosageCalibration& calibration)
        : table_(calibration.build_table()), first_marker_(window.left_flank_size) {
        const std::size_t size = table_.size();
        for (std::size_t index = 0; index < size; ++index) table_.push_back(100 - table_[index]);
        for (const auto& variant : window.variants) {
            if (variant->is_marker) marker_variants_.push_back(offsets_.size());
            offsets_.push_back(static_cast<std::uint32_t>(variant->panel.is_alt ? 0 : size));
        }
        offsets_.resize(pad_to_lanes(offsets_.size()));
    }

    void encode(const AlleleProbabilities& probabilities,
                std::span<const std::uint32_t> minor_counts, const Diplotype& phasing,
                std::span<HaplotypeDosages> dosages) const {
        dispatch([&] {
            const Percent* table = table_.data();
            for (std::size_t first = 0; first < dosages.size(); first += lane_count) {
                const Words rows =
                    load_lanes<Words>(&offsets_[first]) +
                    DosageCalibration::get_table_offset(load_lanes<Words>(&minor_counts[first]));
                alignas(32) std::array<std::array<std::uint32_t, lane_count>, 2> indices;
                for (std::size_t side = 0; side < 2; ++side) {
                    const auto values = load_lanes<Floats>(&probabilities[side][first]);
                    const Floats scaled = (values < 1 ? values : broadcast(1)) *
                                          float{2 * DosageCalibration::table_resolution};
                    const Words entries = rows + (truncate_lanes(scaled) + 1) / 2;
                    std::memcpy(indices[side].data(), &entries, sizeof entries);
                }
                HaplotypeDosages* output = &dosages[first];
                const std::size_t count = std::min(lane_count, dosages.size() - first);
#pragma GCC unroll 8
                for (std::size_t lane = 0; lane < count; ++lane)
                    output[lane] = {table[indices[0][lane]], table[indices[1][lane]]};
            }
        });
        std::size_t marker = first_marker_;
        for (const std::size_t variant : marker_variants_) {
            const DiplotypeBlock& block = phasing[marker / block_markers];
            const Block bit = get_marker_bit(marker++);
            for (std::size_t side = 0; side < 2 && (block.missing & bit) == 0; ++side) {
                dosages[variant][side] = (block.alleles[side] & bit) != 0 ? 100 : 0;
            }
        }
    }

private:
    std::vector<Percent> table_;  ///< For a minor ALT, and then for a minor REF.
    std::vector<std::uint32_t> offsets_;
    std::vector<std::size_t> marker_variants_;
    std::size_t first_marker_;
};

}  // namespace

void Imputer::phase_window(const Window& window) {
    WindowHaplotypes haplotypes(window);
    const std::size_t sample_count = haplotypes.samples.size();
    // In leave-one-out, further iterations would also let each sample improve its own panel's
    // phase.
    const auto effort = window.families.empty() ? PhasingEffort::full : PhasingEffort::reduced;
    CohortPhaser phaser(haplotypes.panel, haplotypes.markers_cm, haplotypes.samples, {},
                        next_seed(), phasing_model_, effort, workspaces_);
    HaplotypeMatrix scaffold(2 * sample_count, haplotypes.panel.block_count());
    parallel_for_each(sample_count, [&](std::size_t sample) {
        phaser.finish_sample(sample);
        haplotypes.ligate_sample(window, sample);
        for (std::size_t block = 0; block < scaffold.block_count(); ++block) {
            std::ranges::copy(haplotypes.samples[sample].phasings.front()[block].alleles,
                              &scaffold.row(block)[2 * sample]);
        }
    });
    haplotypes.store_phase(window);
    parallel_for_each(window.variants.size(), [&](std::size_t index) {
        Variant& variant = *window.variants[index];
        if (!variant.is_marker)
            phase_rare_variant(scaffold, haplotypes.markers_cm, window, variant);
    });
}

void Imputer::impute_window(const Window& window, const DosageSink& sink) {
    WindowHaplotypes haplotypes(window);
    auto& samples = haplotypes.samples;
    if (!window.families.empty()) phasing_model_ = imputation_model_;
    CohortPhaser phaser(haplotypes.panel, haplotypes.markers_cm, samples, window.families,
                        next_seed(), phasing_model_, PhasingEffort::full, workspaces_);
    imputation_model_ = fit_model(haplotypes.panel, haplotypes.markers_cm, samples, window.families,
                                  fit_state_count, imputation_model_, workspaces_);
    PanelCopier copier(window, haplotypes, imputation_model_, workspaces_);

    // The calibration accumulates over windows, so later ones need fewer samples. Beside phased
    // targets, which are cheap, more samples would dominate the time.
    const auto& panel_samples = window.panel.samples;
    const bool has_unphased =
        std::ranges::contains(samples, PhaseStatus::unphased, &TargetSample::status);
    const std::size_t max_count = calibration_count_ > 0 ? 24 : has_unphased ? 128 : 40;
    std::vector<DosageCalibration> parts(
        panel_samples.size() < 2 ? 0 : std::min(panel_samples.size(), max_count));
    parallel_for_each(parts.size(), [&](std::size_t part) {
        parts[part] = copier.cross_validate(
            panel_samples[(part * panel_samples.size() / parts.size() + calibration_count_) %
                          panel_samples.size()]);
    });
    for (const DosageCalibration& part : parts) calibration_.add_sample(part);
    calibration_count_ += parts.size();

    const DosageEncoder encoder(window, calibration_);
    const std::size_t variant_count = window.variants.size();
    const std::size_t batch_size =
        std::max(4 * get_thread_count(), batch_bytes / (variant_count * sizeof(HaplotypeDosages)));
    std::vector<HaplotypeDosages> dosages;
    for (std::size_t first = 0; first < samples.size(); first += batch_size) {
        const std::size_t count = std::min(batch_size, samples.size() - first);
        dosages.resize(count * variant_count);
        parallel_for_each(count, [&](std::size_t index) {
            const std::size_t sample = first + index;
            phaser.finish_sample(sample);
            haplotypes.ligate_sample(window, sample);
            const HaplotypeRange family =
                window.families.empty() ? HaplotypeRange{} : window.families[sample];
            encoder.encode(copier.predict(samples[sample], family),
                           copier.count_minor_alleles(family), samples[sample].phasings.front(),
                           std::span(dosages).subspan(index * variant_count, variant_count));
        });
        sink(dosages);
    }
    haplotypes.store_phase(window);
}

}  // namespace imputiq::haplotype
