include { findIndexes ; indexByName ; readJson } from '../inputs/files'
include { SCATTER_STUDY } from './scatter_study'
include { PREPARE_STUDY } from '../../modules/prepare/study'

// The options of `imputiq-prepare study`. None depends on the arrays, so adding one reruns no study.
def getStudyOptions(experiment, settings) {
    def chunk_size = settings.sample_windows ? settings.window_size : settings.chunk_size
    def impute2_limit = 'impute2' in settings.imputers ? 7000000 - 2 * settings.buffer : chunk_size
    return settings.subMap('folds', 'seed', 'buffer', 'keep_phase', 'phase_panel', 'trust_strand', 'sample_windows') +
        experiment.subMap('region', 'groups_column', 'provisional_ref') +
        experiment.cohort_options + [
        design: !experiment.is_imputed_locally ? 'none' : experiment.panel ? 'panel' : experiment.design,
        chunk_size: [chunk_size, impute2_limit].min(),
        no_chunk_files: true,
        site_list: experiment.is_evaluated && !experiment.file_imputers,
        // The output of these imputers names no chromosome, so one task cannot score several.
        no_batch_contigs: !settings.imputers.disjoint(['impute2', 'beagle3']),
    ]
}

// The program that phases the panels, or null if they need no phasing. All of `file_imputers` share the panels.
def selectPanelPhaser(experiment, plan, settings) {
    return !experiment.is_imputed_locally || !plan.phase_panel ? null : settings.imputers == ['builtin'] ? 'builtin' : 'beagle'
}

// Whether a task could read one chromosome without the others.
def canScatter(experiment) {
    return experiment.is_imputed_locally && !experiment.region && (experiment.genotypes.size() > 1 || !findIndexes(experiment.genotypes).isEmpty())
}

// The cohort file that holds a chunk of the plan, and its index.
def getChunkCohort(study, chunk) {
    return study.outputs.findAll { name, _path -> name.startsWith(chunk.cohort) }.values().sort()
}

// A study is an experiment with PREPARE_STUDY's `outputs` by file name, its `plan` with the `region` and `folds`,
// `excluded_sites` and its `panel_phaser`. It has a `site_list` if no task needs all genotypes in one file, and
// otherwise that file as `cohort`. Without genotypes, `cohort` is [].
workflow PREPARE_STUDIES {
    take:
    experiments
    settings

    main:
    with_truth = experiments
        .filter { experiment -> experiment.genotypes }
        .map { experiment -> [experiment.id, [experiment: experiment, options: getStudyOptions(experiment, settings)]] }
    routed = with_truth.branch { _id, study ->
        scattered: canScatter(study.experiment)
        single: true
    }
    scattered = SCATTER_STUDY(routed.scattered)
    PREPARE_STUDY(
        routed.single.mix(scattered.unsplit).map { id, study ->
            def genotype_files = ['genotypes', 'panel'].collectMany { role -> [study.experiment[role], findIndexes(study.experiment[role])] }
            [[id: id], study.options] + genotype_files + ['map', 'samples', 'groups', 'sexes'].collect { name -> study.experiment[name] }
        }
    )
    study_files = PREPARE_STUDY.out.files.map { meta, paths -> [meta.id, paths] }.mix(scattered.files)
    prepared = with_truth.join(study_files).map { _id, study, paths ->
        def outputs = indexByName(paths)
        def plan = readJson(outputs['study.plan.json'])
        study.experiment + plan.subMap('region', 'folds') + [
            plan: plan,
            panel_phaser: selectPanelPhaser(study.experiment, plan, settings),
            indexed_file_count: canScatter(study.experiment) ? study.experiment.genotypes.size() + study.experiment.panel.size() : 0,
            outputs: outputs,
            cohort: outputs['study.cohort.vcf.gz'],
            site_list: outputs['study.site_list.vcf.gz'],
            excluded_sites: outputs['study.sites.tsv.gz'],
        ]
    }

    emit:
    studies = prepared.mix(experiments.filter { experiment -> !experiment.genotypes }.map { experiment -> experiment + [cohort: []] })
    summaries = prepared.map { study -> [[experiment: study.id], study.outputs['study.summary.json']] }
    results = prepared.map { study -> [['preparation', study.id], 'study', ['people.tsv', 'sites.tsv.gz', 'summary.json'].collect { suffix -> study.outputs['study.' + suffix] }] }
}
