include { formatOptions } from '../command_line'

process BIN {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple val(meta), path(variants, stageAs: 'variants/*'), path(ld, stageAs: 'ld/*')

    output:
    tuple val(meta), path("${meta.id}.bins.tsv"), emit: bins

    script:
    """
    imputiq-bin ${formatOptions(variants: variants, ld: ld)} \\
        --threads ${task.cpus} --out ${meta.id} ${task.ext.args ?: ''}
    """
}
