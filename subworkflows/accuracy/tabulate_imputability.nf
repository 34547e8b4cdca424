include { IMPUTABILITY } from '../../modules/accuracy/imputability'

// Emits one table across the arrays of each experiment and imputer, as PUBLISH takes it.
workflow TABULATE_IMPUTABILITY {
    take:
    tables // [run, files]
    studies

    main:
    inputs = tables
        .map { run, paths -> [run.experiment, run.imputer, [run: run, paths: paths]] }
        .combine(studies.filter { study -> study.genotypes }.map { study -> [study.id] }, by: 0)
        .groupTuple(by: [0, 1])
        .map { experiment, imputer, entries ->
            def sorted = entries.sort(false) { entry -> entry.run.array }
            def paths = sorted.collectMany { entry -> entry.paths }.findAll { path -> path.name ==~ /.*\.(variants|excluded)\.tsv\.gz/ }
            def meta = [id: "${experiment}.${imputer}".toString(), experiment: experiment, imputer: imputer]
            [meta, sorted.collectEntries { entry -> [entry.run.array, entry.run.id] }, paths]
        }

    emit:
    IMPUTABILITY(inputs).map { meta, paths -> [['imputability', meta.experiment, meta.imputer], meta.id, paths] }
}
