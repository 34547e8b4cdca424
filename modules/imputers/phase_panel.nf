include { formatBeagleCommand ; formatJavaOptions } from '../command_line'

// The samples in `excluded_samples` are not used for phasing, and are not in the output.
process PHASE_PANEL {
    tag "${meta.id}"
    label 'process_medium'

    input:
    tuple val(meta), path('unphased.vcf.gz'), path('genetic.map'), path(excluded_samples, stageAs: 'excluded_samples.txt'),
        val(sample_count), val(site_count), val(window_cm)
    val seed

    output:
    tuple val(meta), path('panel.vcf.gz'), emit: panel

    script:
    """
    ${formatJavaOptions(task.memory, task.ext.fast_startup)} imputiq-prepare watch --out watch \\
        --result panel.vcf.gz --sites ${site_count} --people ${sample_count} -- \\
        ${formatBeagleCommand(task.cpus, seed, window_cm)} gt=unphased.vcf.gz map=genetic.map out=panel \\
        ${excluded_samples ? 'excludesamples=excluded_samples.txt' : ''} ${task.ext.args ?: ''}
    """
}
