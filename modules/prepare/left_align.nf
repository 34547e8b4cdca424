include { formatOptions } from '../command_line'

// Left-aligns indels, so that cohort and panel write each the same way.
process LEFT_ALIGN {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple val(meta), path(genotypes, stageAs: 'genotypes/*')
    path fasta, stageAs: 'fasta/*'

    output:
    tuple val(meta), path("${meta.id}.vcf.gz"), emit: genotypes

    script:
    """
    imputiq-prepare left-align ${formatOptions(genotypes: genotypes, fasta: fasta)} \\
        --threads ${task.cpus} --out ${meta.id}
    """
}
