include { formatOptions } from '../command_line'

// Concatenates per-chromosome files, selects `samples`, and applies the filters in `options`.
process GATHER_GENOTYPES {
    tag "${meta.id}"
    label 'process_low'

    input:
    tuple val(meta), val(options), path(genotypes, stageAs: 'genotypes?/*'), path(samples, stageAs: 'samples/*'), path(sexes, stageAs: 'sexes/*')

    output:
    tuple val(meta), path("${meta.id}.cohort.vcf.gz"), emit: genotypes

    script:
    """
    imputiq-prepare study --design none ${formatOptions(genotypes: genotypes, samples: samples, sexes: sexes)} \\
        ${formatOptions(options)} --threads ${task.cpus} --out ${meta.id}
    """
}
