include { formatOptions } from '../command_line'

process MERGE_SCORES {
    tag "${meta.id}"
    label 'process_low'

    input:
    tuple val(meta), val(prefixes), path(partial, stageAs: 'chunks/*')

    output:
    tuple val(meta), path("${meta.id}.*"), emit: results
    tuple val(meta), path("${meta.id}.variants.tsv.gz"), emit: variants

    script:
    def chunks = prefixes.collect { prefix -> "chunks/${prefix}" }
    """
    imputiq-score ${formatOptions(merge: chunks)} --threads ${task.cpus} --out ${meta.id}
    """
}
