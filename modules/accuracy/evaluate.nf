include { formatBatchCommand ; formatNamedPaths ; formatOptions } from '../command_line'

// Masks, phases, imputes and scores one chunk for all arrays, and writes a part for each of `array_names`.
// `genotypes` is the study's cohort and its index. For a batch, `contigs` replaces the option `region`.
process EVALUATE {
    tag "${meta.id}"
    label 'process_medium'

    input:
    tuple val(meta), val(options), val(contigs),
        path(genotypes, stageAs: 'genotypes/*'),
        path(folds, stageAs: 'folds/*'),
        path(panel, stageAs: 'panel/*'),
        path(map, stageAs: 'map/*'),
        val(array_names),
        path(typed, stageAs: 'typed/*', arity: '1..*'),
        path(groups, stageAs: 'groups/*'),
        path(ancestry, stageAs: 'ancestry?/*'),
        path(excluded_sites, stageAs: 'excluded_sites/*'),
        path(frequencies, stageAs: 'frequencies/*'),
        val(set_names),
        path(set_files, stageAs: 'set?/*', arity: '0..*'),
        val(sample_count)

    output:
    tuple val(meta), path("${meta.id}.*"), emit: partial
    tuple val(meta), path("${meta.id}.summary.json"), emit: summary

    script:
    """
    ${formatBatchCommand(genotypes, contigs)}
    imputiq-evaluate ${formatOptions(genotypes: contigs ? 'batch.bcf' : genotypes)} ${formatOptions(folds: folds, panel: panel, map: map, typed: formatNamedPaths(array_names, typed))} \\
        ${formatOptions(groups: groups, ancestry: ancestry, excluded_sites: excluded_sites)} \\
        ${formatOptions(frequencies: frequencies, variant_sets: formatNamedPaths(set_names, set_files))} \\
        ${formatOptions(options)} --threads ${task.cpus} --out ${meta.id} ${task.ext.args ?: ''}
    rm -f batch.bcf
    """
}
