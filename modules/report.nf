include { formatOptions } from './command_line'

// Each list of ids goes with the files whose names start with them.
process REPORT {
    label 'process_medium'

    input:
    tuple val(run_ids),
        path(run_files, stageAs: 'runs/*'),
        val(ancestry_ids),
        path(ancestry_files, stageAs: 'ancestry/*')
    tuple path(map, stageAs: 'map/*'), val(notes)

    output:
    path 'report*', emit: report

    script:
    def runs = run_ids.collect { id -> "runs/${id}" }
    def ancestries = ancestry_ids.collect { id -> "ancestry/${id}" }
    """
    imputiq-report ${formatOptions(run: runs, ancestry: ancestries, map: map, note: notes)} \\
        --threads ${task.cpus} --out report ${task.ext.args ?: ''}
    """
}
