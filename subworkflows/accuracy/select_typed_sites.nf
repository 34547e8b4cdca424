include { MASK } from '../../modules/accuracy/mask'
include { HOLDOUT_ROUNDS } from '../../modules/prepare/holdout_rounds'
include { LD } from '../../modules/accuracy/ld'

def getRoundsInput(meta, study, typed, settings) {
    def options = study.subMap('region', 'chrom') + [
        rounds: settings.rounds,
        upload: !study.panel && !study.imputed,
        returned_round: study.imputed_rounds,
    ]
    return [meta, options, typed, study.imputed, study.quality, study.sample_file, study.markers, study.name_map]
}

// Emits [meta, study, files] for each study and array: the masked cohort, a file for each holdout
// round, or no file when the typed sites are unknown.
workflow SELECT_TYPED_SITES {
    take:
    studies
    settings

    main:
    pairs = studies.flatMap { study ->
        def arrays = study.arrays ?: [[id: study.design == 'holdout' ? 'typed' : 'no_array', files: []]]
        arrays.collect { array -> [[id: "${study.id}.${array.id}".toString(), experiment: study.id, array: array.id], study, array.files] }
    }
    MASK(pairs.filter { _meta, _study, array -> array }.map { meta, study, array -> [meta, [sites_only: study.site_list != null], study.site_list ?: study.cohort, array, study.chain] })
    masked = pairs
        .filter { _meta, _study, array -> !array }
        .map { meta, study, _array -> [meta, study, study.design == 'holdout' ? [study.cohort] : []] }
        .mix(pairs.join(MASK.out.typed).map { meta, study, _array, path -> [meta, study, [path]] })
        .branch { _meta, study, _paths ->
            holdout: study.design == 'holdout'
            other: true
        }

    HOLDOUT_ROUNDS(masked.holdout.map { meta, study, paths -> getRoundsInput(meta, study, paths, settings) })
    to_score = masked.holdout
        .join(HOLDOUT_ROUNDS.out.typed)
        .map { meta, study, _paths, round_paths -> [meta, study, round_paths] }
        .mix(masked.other)
        .filter { _meta, study, _paths -> study.imputed || study.is_imputed_locally }
    // EVALUATE_CHUNKS computes the LD of its studies, for all arrays in one pass.
    with_typed = to_score.filter { _meta, study, paths -> paths && !study.is_evaluated && !settings.dry_run }
    LD(with_typed.map { meta, study, paths -> [meta, study.cohort, paths, study.region ?: ''] }, settings.ld_window)

    emit:
    typed = to_score
    // For a holdout, one more imputation: of the whole array, under an id that no array can have.
    full_arrays = masked.holdout
        .filter { _meta, study, _paths -> study.is_imputed_locally }
        .map { meta, study, paths -> [meta + [id: meta.id + '+all', array: meta.array + '+all', holdout_array: meta.array], study, paths] }
    ld = LD.out.ld
    summaries = MASK.out.summary
    uploads = HOLDOUT_ROUNDS.out.upload.map { meta, paths -> [['upload', meta.experiment, meta.array], 'round', paths] }
}
