include { formatJavaOptions ; shellQuote } from '../command_line'

// `jar` is the user's own BEAGLE 3.3.2, which phases the target itself and takes no map.
process BEAGLE3 {
    tag "${meta.id}"
    label 'process_medium'
    cpus 1

    input:
    tuple val(meta), path('target.vcf.gz'), path(panel),
        val(sample_count), val(site_count)
    path jar, stageAs: 'jar/*'
    val seed

    output:
    tuple val(meta), val('beagle3'),
        path('imputed.{study.bgl.gprobs.gz,study.bgl.r2,sample,markers}', arity: '4'),
        path('watch.summary.json'), emit: imputed

    script:
    """
    imputiq-prepare beagle3 --genotypes target.vcf.gz --threads 1 --out study
    bcftools query --list-samples target.vcf.gz >imputed.sample
    cp panel.markers imputed.markers
    ${formatJavaOptions(task.memory, task.ext.fast_startup)} imputiq-prepare watch --out watch \\
        --result imputed.study.bgl.gprobs.gz --sites ${site_count} --people ${sample_count} -- \\
        java -jar ${shellQuote(jar)} markers=panel.markers phased=panel.bgl unphased=study.bgl \\
        'missing=?' seed=${seed} out=imputed ${task.ext.args ?: ''}
    """
}
