include { formatOptions } from '../command_line'

process PREPARE_TARGETS {
    tag "${meta.id}"
    label 'process_low'

    input:
    tuple val(meta), path(typed, stageAs: 'typed/*'), path('study.plan.json'), path('study.sites.tsv.gz')

    output:
    tuple val(meta), path('targets.summary.json'), emit: summary
    tuple val(meta), path('targets.*'), emit: files

    script:
    """
    imputiq-prepare targets ${formatOptions(typed: typed)} --study study \\
        --threads ${task.cpus} --out targets
    """
}
