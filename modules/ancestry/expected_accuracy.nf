include { formatOptions } from '../command_line'

// Simulates samples resembling the cohort from half of each panel, calls them with the other half, and
// scores the calls.
process EXPECTED_ACCURACY {
    tag "${meta.id}"
    label 'process_medium'

    input:
    tuple val(meta), val(options),
        path(reference, stageAs: 'reference/*'), path(populations, stageAs: 'populations/*'), path(map, stageAs: 'map/*'),
        path(summary, stageAs: 'run/cohort.summary.json'), path(markers, stageAs: 'run/cohort.frequencies.tsv.gz')

    output:
    tuple val(meta), path("${meta.id}.expected.summary.json"), emit: accuracy

    script:
    def common = formatOptions(seed: options.seed, map: map, threads: task.cpus)
    """
    imputiq-admix simulate --like run/cohort ${formatOptions(haplotypes: reference, populations: populations)} \\
        ${formatOptions(options.subMap('populations_column', 'no_pass_only'))} ${common} --out simulation/cohort
    imputiq-switch --genotypes simulation/cohort.admixed.vcf.gz --reference simulation/cohort.panel.vcf.gz \\
        --populations simulation/cohort.populations.tsv ${formatOptions(options.subMap('model', 'generations', 'alpha'))} \\
        ${common} --out simulation/calls
    imputiq-admix evaluate --calls simulation/calls.msp.tsv --recombinations simulation/calls.recombinations.tsv \\
        --truth simulation/cohort.truth.tsv --crossovers simulation/cohort.crossovers.tsv --sites simulation/cohort.sites.tsv \\
        --threads ${task.cpus} --out ${meta.id}.expected
    """
}
