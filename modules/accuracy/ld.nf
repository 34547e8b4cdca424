include { formatOptions } from '../command_line'

process LD {
    tag "${meta.id}"
    label 'process_medium'

    input:
    tuple val(meta), path(genotypes, stageAs: 'genotypes/*'), path(typed, stageAs: 'typed/*'), val(region)
    val window_bp

    output:
    tuple val(meta), path("${meta.id}.ld.tsv.gz*", arity: '1..*'), emit: ld

    script:
    """
    imputiq-ld ${formatOptions(genotypes: genotypes, typed: typed, region: region, window_bp: window_bp)} \\
        --threads ${task.cpus} --out ${meta.id} ${task.ext.args ?: ''}
    """
}
