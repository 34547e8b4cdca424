// The target must be phased and complete. The files hold one chunk, so Minimac4 must not split it.
//
// Minimac4 4.1.2 imputes a batch of samples at a time, and gives a haploid sample the second
// haplotype of the sample at its index in the previous batch. Haploid samples therefore go first.
// Each batch also keeps a file open, so batches grow with the cohort.
process MINIMAC4 {
    tag "${meta.id}"
    label 'process_medium'

    input:
    tuple val(meta), path('target.vcf.gz'), path('panel.msav'), path('genetic.map'),
        val(sample_count), val(site_count), val(panel_sample_count)

    output:
    tuple val(meta), val('minimac4'), path('imputed.vcf.gz'), path('watch.summary.json'), emit: imputed

    script:
    def batch_size = [200, sample_count.intdiv(200)].max()
    """
    bcftools index target.vcf.gz
    head -n ${sample_count} <(bcftools query --format '[%GT\\t%SAMPLE\\n]' target.vcf.gz) |
        LC_ALL=C sort --stable --key 1.2,1.2 | cut -f 2 >haploid_first.txt
    bcftools view --no-update --samples-file haploid_first.txt -Oz1 -o ordered.vcf.gz target.vcf.gz
    bcftools index ordered.vcf.gz
    imputiq-prepare watch --out watch \\
        --result imputed.vcf.gz --sites ${site_count} --people ${sample_count} -- \\
        minimac4 panel.msav ordered.vcf.gz --map genetic.map --chunk 2000000000 --min-ratio 0 \\
        --format GT,HDS,GP --output-format vcf.gz --output imputed.vcf.gz --temp-buffer ${batch_size} \\
        --threads ${task.cpus} ${task.ext.args ?: ''}
    """
}
