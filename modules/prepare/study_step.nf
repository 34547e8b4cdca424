include { formatOptions } from '../command_line'

// One step of a study that is scattered by chromosome. `options` are those of `imputiq-prepare study`, with
// `step` and `out`, and name the results of earlier steps as earlier/PREFIX. The rest is as in PREPARE_STUDY.
process STUDY_STEP {
    tag "${meta.id}"
    label 'process_low'

    input:
    tuple val(meta), val(options),
        path(earlier_results, stageAs: 'earlier/*'),
        path(genotypes, stageAs: 'genotypes?/*'),
        path(genotype_indexes, stageAs: 'genotypes?/*'),
        path(panel, stageAs: 'panel?/*'),
        path(panel_indexes, stageAs: 'panel?/*'),
        path(map, stageAs: 'map?/*'),
        path(samples, stageAs: 'samples/*'),
        path(groups, stageAs: 'groups/*'),
        path(sexes, stageAs: 'sexes/*')

    output:
    tuple val(meta), path("${options.out}.*", arity: '1..*'), emit: files

    script:
    """
    imputiq-prepare study ${formatOptions(genotypes: genotypes, panel: panel, map: map)} \\
        ${formatOptions(samples: samples, groups: groups, sexes: sexes)} \\
        ${formatOptions(options)} --threads ${task.cpus}
    """
}
