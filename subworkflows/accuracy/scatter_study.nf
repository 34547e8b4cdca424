include { findIndexes ; indexByName ; readJson } from '../inputs/files'
include {
    STUDY_STEP as INDEX_GENOTYPES ;
    STUDY_STEP as SPLIT_STUDY ;
    STUDY_STEP as SCAN_PART ;
    STUDY_STEP as ASSIGN_SAMPLES ;
    STUDY_STEP as WRITE_PART ;
    STUDY_STEP as MERGE_STUDY
} from '../../modules/prepare/study_step'

def listIndexInputs(experiment) {
    return ['genotypes', 'panel'].collectMany { role ->
        experiment[role].withIndex().collect { path, index ->
            def meta = [id: "${experiment.id}.${role}${index + 1}".toString(), experiment: experiment.id, task_count: experiment.genotypes.size() + experiment.panel.size()]
            [meta, [step: 'index', design: 'panel', out: role + (index + 1)], [], path, findIndexes([path])] + [[]] * 6
        }
    }
}

// The input of a step. With a `part` of the layout, it has the genotype files of that part.
def getStepInput(study, options, earlier_results, part) {
    def experiment = study.experiment
    def meta = [id: part ? "${experiment.id}.${part.name}".toString() : experiment.id, experiment: experiment.id, task_count: part ? study.parts.size() : 1]
    def genotype_files = ['genotypes', 'panel'].collectMany { role ->
        def paths = part ? part[role].collect { index -> experiment[role][index] } : []
        [paths, findIndexes(paths)]
    }
    def all_options = study.options + [layout: options.step == 'split' ? null : 'earlier/layout', part: part?.name] + options
    return [meta, all_options, earlier_results.sort(false) { path -> path.name }] + genotype_files +
        [part ? [] : experiment.map] + ['samples', 'groups', 'sexes'].collect { name -> experiment[name] }
}

// [experiment id, the files of all its tasks].
def gatherTaskFiles(outputs) {
    return outputs
        .map { meta, paths -> [groupKey(meta.experiment, meta.task_count), paths] }
        .groupTuple()
        .map { key, paths -> [key.getGroupTarget(), paths.flatten()] }
}

// Prepares studies with one task for each chromosome, so that none reads the whole cohort.
workflow SCATTER_STUDY {
    take:
    studies // [experiment id, [experiment: , options: those of `imputiq-prepare study`]]

    main:
    INDEX_GENOTYPES(studies.flatMap { _id, study -> listIndexInputs(study.experiment) })
    SPLIT_STUDY(
        studies.join(gatherTaskFiles(INDEX_GENOTYPES.out.files)).map { _id, study, paths ->
            def indexes = ['genotypes', 'panel'].collectEntries { role ->
                [role + '_index', study.experiment[role].indices.collect { index -> 'earlier/' + role + (index + 1) }]
            }
            getStepInput(study, indexes + [step: 'split', out: 'layout'], paths, null)
        }
    )
    split = studies
        .join(gatherTaskFiles(SPLIT_STUDY.out.files))
        .map { id, study, paths -> [id, study + [layout: paths, parts: readJson(indexByName(paths)['layout.summary.json']).parts]] }
        .branch { _id, study ->
            several: study.parts.size() > 1
            single: true
        }

    SCAN_PART(split.several.flatMap { _id, study -> study.parts.collect { part -> getStepInput(study, [step: 'scan', out: part.name], study.layout, part) } })
    ASSIGN_SAMPLES(
        split.several.join(gatherTaskFiles(SCAN_PART.out.files)).map { _id, study, scans ->
            def options = [step: 'assign', out: 'study', part_result: study.parts.collect { part -> 'earlier/' + part.name }]
            getStepInput(study, options, study.layout + scans, null)
        }
    )
    assigned = split.several.join(gatherTaskFiles(ASSIGN_SAMPLES.out.files))

    WRITE_PART(
        assigned.flatMap { _id, study, decisions ->
            study.parts.collect { part -> getStepInput(study, [step: 'write', out: 'study.' + part.name, decisions: 'earlier/study'], study.layout + decisions, part) }
        }
    )
    written = assigned.join(gatherTaskFiles(WRITE_PART.out.files))
    MERGE_STUDY(
        written.map { _id, study, decisions, parts ->
            def options = [step: 'merge', out: 'study', decisions: 'earlier/study', part_result: study.parts.collect { part -> 'earlier/study.' + part.name }]
            def to_merge = parts.findAll { path -> !(study.options.site_list && path.name.contains('.cohort.')) }
            getStepInput(study, options, study.layout + decisions + to_merge, null)
        }
    )

    emit:
    // [experiment id, files], as PREPARE_STUDY emits them, with a cohort file for each part.
    files = written.join(gatherTaskFiles(MERGE_STUDY.out.files)).map { id, _study, decisions, parts, merged ->
        [id, merged + [indexByName(decisions)['study.people.tsv']] + parts.findAll { path -> path.name.contains('.cohort.') }]
    }
    // The studies that have one part, and are left to PREPARE_STUDY.
    unsplit = split.single
}
