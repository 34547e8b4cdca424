include { REPORT } from '../modules/report'

// The results under one top-level directory as [ids, files], in an order that is stable on -resume.
def collectResults(results, top_directory) {
    def selected = results.findAll { directory, _id, _paths -> directory.first() == top_directory }.sort(false) { result -> result[1] }
    return [selected.collect { result -> result[1] }, selected.collectMany { result -> result[2] }]
}

// Emits the report's files, unless there is no result to report, as when only uploads are written.
workflow CREATE_REPORT {
    take:
    results
    experiments
    settings

    main:
    inputs = results
        .toList()
        .flatMap { all -> [collectResults(all, 'accuracy') + collectResults(all, 'ancestry')] }
        .filter { run_ids, _run_paths, ancestry_ids, _ancestry_paths -> run_ids || ancestry_ids }
    // An accuracy run has its note in its run.json.
    context = experiments.toList().map { all ->
        def maps = all.collect { experiment -> experiment.map }.unique()
        def notes = all
            .findAll { experiment -> settings.workflow == 'ancestry' && experiment.note }
            .collect { experiment -> "${experiment.name}: ${experiment.note}".toString() }
        [maps.size() == 1 ? maps.first() : [], notes]
    }
    REPORT(inputs, context)

    emit:
    REPORT.out.report
}
