include { indexByName } from '../inputs/files'
include { selectFrequencyFile } from '../inputs/metrics'
include { getChunkCohort } from './prepare_studies'
include { getScoringFiles ; getScoringOptions } from './score_runs'
include { CHUNK_LD } from '../../modules/accuracy/chunk_ld'
include { EVALUATE } from '../../modules/accuracy/evaluate'
include { MERGE_LD } from '../../modules/accuracy/merge_ld'

// Null for a batch.
def formatChunkRegion(chunk) {
    return chunk.contigs ? null : "${chunk.chrom}:${chunk.first}-${chunk.last}".toString()
}

def listBatchContigs(chunk) {
    return chunk.contigs?.collect { contig -> contig.chrom } ?: []
}

// `typed` has the masked file of each array, by its id.
def getEvaluateInput(study, chunk, typed, ancestry_calls, settings) {
    def array_ids = study.arrays.collect { array -> array.id }
    def is_first = chunk.name == study.plan.chunks.first().name
    def meta = [id: "${study.id}.${chunk.name}".toString(), experiment: study.id, arrays: array_ids, is_first: is_first]
    def options = getScoringOptions(study, settings) + settings.subMap('buffer', 'seed') + [
        design: study.design,
        region: formatChunkRegion(chunk),
        keep_phase: !study.panel && settings.keep_phase,
        phase_panel: study.panel ? settings.phase_panel : false,
    ]
    def references = study.panel ? [[], study.outputs[chunk.panel]] : [study.outputs['study.people.tsv'], []]
    def scoring_files = getScoringFiles(study, ancestry_calls, settings) + [frequencies: selectFrequencyFile(study, chunk)]
    return [meta, options, listBatchContigs(chunk), getChunkCohort(study, chunk)] + references +
        [study.map, array_ids, array_ids.collect { id -> typed[id] }] +
        ['groups', 'ancestry', 'excluded_sites', 'frequencies', 'set_names', 'set_files'].collect { name -> scoring_files[name] } +
        [study.plan.cohort_samples]
}

def getLdInput(study, chunk, typed, settings) {
    def array_ids = study.arrays.collect { array -> array.id }
    def meta = [id: "${study.id}.${chunk.name}".toString(), experiment: study.id]
    def options = [region: formatChunkRegion(chunk), window_bp: settings.ld_window]
    return [meta, options, listBatchContigs(chunk), getChunkCohort(study, chunk), array_ids, array_ids.collect { id -> typed[id] }]
}

// An input of MERGE_LD for each array, from the tables of all the study's chunks.
def listLdMergeInputs(study, paths) {
    def tables = indexByName(paths)
    return study.arrays.collect { array ->
        def meta = [id: "${study.id}.${array.id}".toString(), experiment: study.id, array: array.id]
        [meta, study.plan.chunks.collect { chunk -> tables["${study.id}.${chunk.name}.${array.id}.ld.tsv.gz".toString()] }]
    }
}

// [meta, files] for each array of a task, as SCORE emits them.
def splitByArray(meta, paths) {
    return meta.arrays.collect { array ->
        def run = [id: "${meta.experiment}.${array}.builtin".toString(), experiment: meta.experiment, array: array, imputer: 'builtin']
        def prefix = "${meta.id}.${array}".toString()
        [[id: prefix, run: run], paths.findAll { path -> path.name.startsWith(prefix + '.') }]
    }
}

// The built-in imputer without imputed files: one task for each chunk, with all arrays.
workflow EVALUATE_CHUNKS {
    take:
    typed // [meta, study, [masked file]]
    ancestry_calls // [experiment id, file or null], for every experiment
    settings

    main:
    studies = typed
        .map { meta, study, paths -> [groupKey(study.id, study.arrays.size()), [study: study, typed: [(meta.array): paths.first()]]] }
        .groupTuple()
        .map { key, entries -> [key.getGroupTarget(), entries.first().study, entries.sum { entry -> entry.typed }] }
    inputs = studies
        .join(ancestry_calls)
        .flatMap { _id, study, paths, calls -> study.plan.chunks.collect { chunk -> getEvaluateInput(study, chunk, paths, calls, settings) } }
    EVALUATE(inputs)

    CHUNK_LD(studies.flatMap { _id, study, paths -> study.plan.chunks.collect { chunk -> getLdInput(study, chunk, paths, settings) } })
    chunk_tables = CHUNK_LD.out.tables.map { meta, paths -> [meta.experiment, paths] }.groupTuple()
    MERGE_LD(studies.join(chunk_tables).flatMap { _id, study, _typed, paths -> listLdMergeInputs(study, paths.flatten()) })

    emit:
    parts = EVALUATE.out.partial.flatMap { meta, paths -> splitByArray(meta, paths) }
    ld = MERGE_LD.out.ld
    summaries = EVALUATE.out.summary
        .filter { meta, _path -> meta.is_first }
        .map { meta, path -> [[experiment: meta.experiment, imputer: 'builtin'], path] }
}
