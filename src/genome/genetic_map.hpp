#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace imputiq {

struct MapPoint {
    std::int64_t pos = 0;
    double cm = 0;
};

/// Genetic position along one chromosome: linear between points, and at the chromosome's mean
/// rate beyond them (so it can be negative before the first). With no points it is 1 cM/Mb.
class ChromosomeMap {
public:
    ChromosomeMap() = default;

    /// `points` are increasing in position and non-decreasing in cM.
    explicit ChromosomeMap(std::vector<MapPoint> points);

    [[nodiscard]] double interpolate_cm(std::int64_t pos) const;
    [[nodiscard]] const std::vector<MapPoint>& points() const { return points_; }

    /// The number of bases of [first, last] that lie beyond the map's ends.
    [[nodiscard]] std::int64_t compute_overhang_bp(std::int64_t first, std::int64_t last) const;

private:
    std::vector<MapPoint> points_;
    double mean_cm_per_bp_ = 1e-6;
};

/// The maps of all chromosomes. The default one is 1 cM/Mb everywhere.
class GeneticMap {
public:
    GeneticMap() = default;

    /// `chromosomes` is keyed by get_chromosome_key; the key "" is a map without a chromosome name.
    GeneticMap(std::string path, std::map<std::string, ChromosomeMap> chromosomes);

    [[nodiscard]] bool is_uniform() const { return chromosomes_.empty(); }

    [[nodiscard]] const std::map<std::string, ChromosomeMap>& chromosomes() const {
        return chromosomes_;
    }

    /// Such a map (IMPUTE2's) is valid for one chromosome: callers with several must reject it.
    [[nodiscard]] bool has_unnamed_chromosome() const { return chromosomes_.contains(""); }

    /// Throws if the map lacks the chromosome.
    [[nodiscard]] const ChromosomeMap& get_chromosome(std::string_view name) const;

    /// Throws also if most of [first, last] lies beyond the map's ends.
    [[nodiscard]] const ChromosomeMap& get_covering_map(std::string_view name, std::int64_t first,
                                                        std::int64_t last) const;

private:
    std::string path_;
    std::map<std::string, ChromosomeMap> chromosomes_;
    ChromosomeMap uniform_;
};

}  // namespace imputiq
