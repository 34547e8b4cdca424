include { getPrephasedImputers } from './run_imputers'
include { ESTIMATE_COSTS } from '../../modules/prepare/estimate_costs'

def getEstimateInput(study, typed, settings) {
    def options = [
        imputer: study.file_imputers,
        evaluate: study.is_evaluated,
        phase_targets: !study.file_imputers.disjoint(getPrephasedImputers(settings)),
        panel_phaser: study.panel_phaser,
        publish_dosages: settings.publish_dosages,
        indexed_files: study.indexed_file_count,
        rounds: study.design == 'holdout' ? settings.rounds : 1,
    ]
    return [[id: study.id], options, study.outputs['study.plan.json'], typed.sort(false)]
}

// The peak and the sums of rows of costs.tsv. A cost that no row has measured is null.
def summarizeCosts(name, rows) {
    def getValues = { column -> rows.collect { row -> row[column] }.findAll { text -> text != 'NA' }.collect { text -> text.toDouble() } }
    def values = [getValues.call('cpu_seconds').sum(), getValues.call('peak_memory_mb').max(), getValues.call('disk_bytes').sum()]
    def fields = [values, [3600, 1e3, 1e9]].transpose().collect { value, unit ->
        value == null ? 'unknown' : new BigDecimal(value / unit).round(new java.math.MathContext(2)).toPlainString()
    }
    return formatCostRow([name, getValues.call('tasks').sum(0).toLong()] + fields)
}

def formatCostRow(fields) {
    return fields.first().padRight(20) + fields.tail().collect { field -> field.toString().padLeft(12) }.join()
}

def formatEstimate(study_rows, unestimated_names) {
    // One task writes the report of all studies.
    def first_report = study_rows.find { row -> row.process == 'REPORT' }
    def rows = study_rows.collect { row -> row.process == 'REPORT' && !row.is(first_report) ? row + [tasks: '0'] : row }
    def unknown = rows.findAll { row -> row.cpu_seconds == 'NA' }.collect { row -> row.process }.unique()
    def table = [formatCostRow(['Process', 'Tasks', 'CPU hours', 'Peak GB', 'Disk GB'])] +
        rows.groupBy { row -> row.process }.collect { name, group -> summarizeCosts(name, group) } +
        summarizeCosts('Total', rows)
    def notes = [
        unknown ? "The totals lack the CPU time and memory of ${unknown.join(' and ')}, which have not been measured." : null,
        unestimated_names ? "Not estimated: the local ancestry or imputed files of ${unestimated_names.join(', ')}." : null,
        'Nothing was imputed or published. Replace --dry_run with -resume to reuse the preparation.',
    ]
    return ((rows ? table : []) + notes.findAll()).join('\n')
}

// Prints what the run would cost, from its prepared studies and masked arrays.
workflow ESTIMATE_RUN {
    take:
    typed // [meta, study, files]
    experiments
    settings

    main:
    inputs = typed
        .map { _meta, study, paths -> [study.id, study, paths.first()] }
        .groupTuple()
        .map { _id, studies, paths -> getEstimateInput(studies.first(), paths, settings) }
    unestimated = experiments.toList().map { all ->
        [all.findAll { experiment -> experiment.populations || !experiment.is_imputed_locally }.collect { experiment -> experiment.name }]
    }
    ESTIMATE_COSTS(inputs)
        .toSortedList { left, right -> left.first().id <=> right.first().id }
        .map { tables -> [tables.collectMany { _meta, path -> path.splitCsv(header: true, sep: '\t') }] }
        .combine(unestimated)
        .subscribe { rows, names -> log.info(formatEstimate(rows, names)) }
}
