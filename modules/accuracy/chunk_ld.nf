include { formatBatchCommand ; formatNamedPaths ; formatOptions } from '../command_line'

// The LD tables of one chunk for all arrays. The inputs are as for EVALUATE.
process CHUNK_LD {
    tag "${meta.id}"
    label 'process_medium'

    input:
    tuple val(meta), val(options), val(contigs), path(genotypes, stageAs: 'genotypes/*'),
        val(array_names), path(typed, stageAs: 'typed/*', arity: '1..*')

    output:
    tuple val(meta), path("${meta.id}.*.ld.tsv.gz", arity: '1..*'), emit: tables

    script:
    """
    ${formatBatchCommand(genotypes, contigs)}
    imputiq-ld ${formatOptions(genotypes: contigs ? 'batch.bcf' : genotypes, array: formatNamedPaths(array_names, typed))} ${formatOptions(options)} \\
        --threads ${task.cpus} --out ${meta.id} ${task.ext.args ?: ''}
    rm -f batch.bcf
    """
}
