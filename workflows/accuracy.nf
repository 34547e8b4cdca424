include { findIndexes ; findOptionFile } from '../subworkflows/inputs/files'
include { CHECK_PROGRAMS } from '../modules/prepare/check_programs'
include { PREPARE_STUDIES } from '../subworkflows/accuracy/prepare_studies'
include { SELECT_TYPED_SITES } from '../subworkflows/accuracy/select_typed_sites'
include { ESTIMATE_RUN } from '../subworkflows/accuracy/estimate_run'
include { WRITE_CHUNKS } from '../subworkflows/accuracy/write_chunks'
include { EVALUATE_CHUNKS } from '../subworkflows/accuracy/evaluate_chunks'
include { IMPUTE_CHUNKS } from '../subworkflows/accuracy/impute_chunks'
include { SCORE_RUNS } from '../subworkflows/accuracy/score_runs'
include { TABULATE_IMPUTABILITY } from '../subworkflows/accuracy/tabulate_imputability'
include { COLLECT_DOSAGES } from '../subworkflows/accuracy/collect_dosages'
include { DESCRIBE_RUNS } from '../subworkflows/accuracy/describe_runs'

// The files of --imputed, as one chunk for SCORE_RUNS.
def createExternalChunk(study, typed, settings) {
    return study.subMap('imputed', 'sample_file', 'markers', 'name_map') + [
        quality: study.quality ?: study.region ? findIndexes(study.imputed) : [],
        name: 'all',
        options: [region: study.region, chrom: study.chrom, same_strand: settings.trust_strand],
        truth: study.cohort,
        typed: study.design == 'holdout' ? study.imputed_rounds.collect { round -> typed[round - 1] } : typed,
        samples: study.cohort ? [] : study.samples,
    ]
}

// Masks, imputes and scores. Emits the results, as PUBLISH takes them.
workflow ACCURACY {
    take:
    experiments
    ancestry_calls
    settings

    main:
    imputers = experiments.toList().map { all -> all.any { experiment -> experiment.is_imputed_locally } ? settings.imputers : [] }
    versions = CHECK_PROGRAMS(imputers, findOptionFile(settings, 'impute2'), findOptionFile(settings, 'beagle3'))
    to_prepare = experiments.filter { experiment -> experiment.is_imputed_locally || !settings.dry_run }
    prepared = PREPARE_STUDIES(to_prepare.combine(versions).map { experiment, _versions -> experiment }, settings)
    selected = SELECT_TYPED_SITES(prepared.studies, settings)
    typed = selected.typed.branch { _meta, study, _paths ->
        local: study.is_imputed_locally
        external: study.imputed
    }
    if (settings.dry_run) {
        ESTIMATE_RUN(typed.local, experiments, settings)
    }
    // A dry run ends here, with no chunk to impute.
    chunk_files = WRITE_CHUNKS(prepared.studies.filter { _study -> !settings.dry_run })
    local = typed.local
        .mix(selected.full_arrays)
        .map { meta, study, paths -> [study.id, meta, study, paths] }
        .combine(chunk_files, by: 0)
        .map { _id, meta, study, paths, outputs -> [meta, study + [outputs: study.outputs + outputs], paths] }
    calls = experiments
        .map { experiment -> [experiment.id, experiment] }
        .join(ancestry_calls.map { meta, path -> [meta.id, path] }, remainder: true)
        .map { id, _experiment, path -> [id, path] }
    evaluated = EVALUATE_CHUNKS(local.filter { _meta, study, _paths -> study.is_evaluated }, calls, settings)
    imputed = IMPUTE_CHUNKS(local.filter { _meta, study, _paths -> study.file_imputers }, settings)
    external = typed.external.map { meta, study, paths -> [meta + [imputer: 'imputed'], createExternalChunk(study, paths, settings)] }
    scored = SCORE_RUNS(imputed.chunks.mix(external), evaluated.parts, prepared.studies, calls, selected.ld.mix(evaluated.ld), settings)
    dosages = COLLECT_DOSAGES(imputed.chunks.filter { _meta, _chunk -> settings.publish_dosages })

    summaries = versions.map { path -> [[:], path] }.mix(prepared.summaries, selected.summaries, evaluated.summaries, imputed.summaries)
    runs = scored.tables
        .join(DESCRIBE_RUNS(scored.ld, experiments, prepared.studies, summaries, settings))
        .map { run, tables, description -> [['accuracy', run.experiment, run.array, run.imputer], run.id, tables + description] }
    imputability = TABULATE_IMPUTABILITY(scored.tables, prepared.studies)

    emit:
    runs.mix(imputability, scored.untyped, dosages, prepared.results, selected.uploads, versions.map { path -> [['pipeline_info'], 'programs', [path]] })
        .filter { _result -> !settings.dry_run }
}
