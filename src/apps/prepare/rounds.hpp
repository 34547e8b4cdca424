#pragma once

#include <string>
#include <vector>

#include "io/results/results.hpp"

namespace imputiq::prepare {

struct RoundsOptions {
    std::string typed;
    int round_count = 10;
    bool upload = false;  ///< Also write each round by chromosome, as imputation servers require.

    std::vector<std::string> returned;         ///< Files imputed from an earlier upload.
    std::vector<std::string> returned_rounds;  ///< The round of each, from 1.
    std::string region;                        ///< The part of `typed` that will be scored.
    std::string sample_file;
    std::string markers;
    std::string chrom;
    std::string name_map;
};

/// Writes PREFIX.round_NN.vcf.gz for each holdout round: the typed sites, unphased, without the
/// positions held out in that round. Positions are assigned to rounds cyclically, so each is held
/// out once and never with its neighbour. Where `options.returned` shows that the upload held a
/// position out in another round, that round is used.
void write_holdout_rounds(const RoundsOptions& options, Results& results);

}  // namespace imputiq::prepare
