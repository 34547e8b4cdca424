include { formatOptions } from '../command_line'

// Concatenates the LD tables of an array's chunks, which are in genome order.
process MERGE_LD {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple val(meta), path(tables, stageAs: 'chunks/*', arity: '1..*')

    output:
    tuple val(meta), path("${meta.id}.ld.tsv.gz*", arity: '1..*'), emit: ld

    script:
    """
    imputiq-ld ${formatOptions(merge: tables.collect { path -> path.toString() - ~/\.ld\.tsv\.gz$/ })} \\
        --threads ${task.cpus} --out ${meta.id}
    """
}
