include { findIndexes ; indexByName } from '../inputs/files'
include { getChunkCohort } from './prepare_studies'
include { PREPARE_CHUNKS } from '../../modules/prepare/chunks'

// imputiq-evaluate reads the cohort itself, and needs chunk files only for a separate panel.
def needsChunkFiles(study) {
    return study.file_imputers || (study.is_evaluated && study.panel)
}

// One input of PREPARE_CHUNKS for each chromosome or batch, with only the panel files that hold it.
def listChromosomeInputs(study) {
    def groups = study.plan.chunks.groupBy { chunk -> chunk.contigs ? [chunk.name] : chunk.chrom }.values()
    def study_files = ['plan.json', 'people.tsv'].collect { suffix -> study.outputs["study.${suffix}".toString()] }
    return groups.collect { chunks ->
        def indices = chunks.collectMany { chunk -> chunk.contigs ?: [chunk] }.collectMany { chunk -> chunk.panel_files ?: [] }.toSet().sort()
        def panel = indices.collect { index -> (study.panel ?: study.genotypes)[index] }
        def meta = [id: "${study.id}.${chunks.first().name}".toString(), experiment: study.id, task_count: groups.size()]
        [meta, chunks.collect { chunk -> chunk.name }, study_files + getChunkCohort(study, chunks.first()), panel, findIndexes(panel), study.map]
    }
}

// Emits [experiment id, chunk files by name] for each study.
workflow WRITE_CHUNKS {
    take:
    studies

    main:
    written = PREPARE_CHUNKS(studies.filter { study -> needsChunkFiles(study) }.flatMap { study -> listChromosomeInputs(study) })
        .map { meta, paths -> [groupKey(meta.experiment, meta.task_count), paths] }
        .groupTuple()
        .map { key, paths -> [key.getGroupTarget(), indexByName(paths.flatten())] }

    emit:
    written.mix(studies.filter { study -> !needsChunkFiles(study) }.map { study -> [study.id, [:]] })
}
