// PHASE_PANEL without Beagle. The samples in `excluded_samples` are not used for phasing, and are not in the output.
process BUILTIN_PHASE_PANEL {
    tag "${meta.id}"
    label 'process_medium'

    input:
    tuple val(meta), path('unphased.vcf.gz'), path('genetic.map'), path(excluded_samples, stageAs: 'excluded_samples.txt'),
        val(sample_count), val(site_count)
    val seed

    output:
    tuple val(meta), path('panel.vcf.gz'), emit: panel

    script:
    """
    bcftools query --list-samples unphased.vcf.gz | grep -vxF -f ${excluded_samples ?: '/dev/null'} >samples.txt
    imputiq-prepare watch --out watch \\
        --result panel.vcf.gz --sites ${site_count} --people ${sample_count} -- \\
        imputiq-impute --phase-only --genotypes unphased.vcf.gz --samples samples.txt --map genetic.map \\
        --seed ${seed} --threads ${task.cpus} --out panel ${task.ext.args ?: ''}
    """
}
