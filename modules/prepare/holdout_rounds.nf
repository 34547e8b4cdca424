include { formatOptions } from '../command_line'

// `returned` holds the files imputed from an earlier upload, or []. `options` are those of
// `imputiq-prepare rounds`, such as rounds and returned_round.
process HOLDOUT_ROUNDS {
    tag "${meta.id}"
    label 'process_low'

    input:
    tuple val(meta), val(options),
        path(typed, stageAs: 'typed/*'),
        path(returned, stageAs: 'returned?/*'),
        path(quality, stageAs: 'returned?/*'),
        path(sample_file, stageAs: 'sample_file/*'),
        path(markers, stageAs: 'markers/*'),
        path(name_map, stageAs: 'name_map/*')

    output:
    tuple val(meta), path('holdout.round_*.vcf.gz', arity: '2..*'), emit: typed
    tuple val(meta), path('round_*.vcf.gz'), emit: upload, optional: true

    script:
    """
    imputiq-prepare rounds ${formatOptions(typed: typed, returned: returned, sample_file: sample_file)} \\
        ${formatOptions(markers: markers, name_map: name_map)} ${formatOptions(options)} \\
        --threads ${task.cpus} --out holdout
    shopt -s nullglob
    for path in holdout.upload.*.vcf.gz; do mv "\$path" "\${path#holdout.upload.}"; done
    """
}
