#pragma once

#include <string>
#include <vector>

#include "genome/genetic_map.hpp"
#include "io/results/results.hpp"
#include "study/chunks.hpp"

namespace imputiq::prepare {

/// The map's points over `span`, in a form that every imputer accepts: they include both ends,
/// start at 0 cM, and have a positive length. A last point lies far beyond `span`, so that a Beagle
/// window as long as the map contains every site.
std::vector<MapPoint> extract_map_points(const ChromosomeMap& map, Interval span);

/// For Beagle and Minimac4.
std::string format_plink_map(const std::string& chrom, const std::vector<MapPoint>& points);
std::string format_impute2_map(const std::vector<MapPoint>& points);

/// Joins maps of any format into PREFIX.map. A file without a chromosome column must have the
/// chromosome in its file name, as in genetic_map_chr20.txt.
void join_maps(const std::vector<std::string>& paths, bool drop_non_monotonic, Results& results);

}  // namespace imputiq::prepare
