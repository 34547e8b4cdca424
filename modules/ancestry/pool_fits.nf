include { formatOptions } from '../command_line'

// Completes a deferred fit from the fits of its chromosomes.
process POOL_ANCESTRY_FITS {
    tag "${meta.id}"
    label 'process_low'

    input:
    tuple val(meta), path(fit, stageAs: 'fit/*'), val(part_count), path(parts, stageAs: 'parts/*')

    output:
    tuple val(meta), path('genome.fit.json'), val(part_count), emit: fit

    script:
    def prefixes = (1..part_count).collect { part -> "parts/part${part}" }
    """
    imputiq-switch ${formatOptions(fit: fit, merge: prefixes)} --fit-only --threads ${task.cpus} --out genome
    """
}
