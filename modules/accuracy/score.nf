include { formatNamedPaths ; formatOptions } from '../command_line'

// Scores one chunk. `quality` holds IMPUTE2's _info or BEAGLE 3's .r2 or an index for each imputed
// file, and `options` those of imputiq-score, such as region. An absent file is [].
process SCORE {
    tag "${meta.id}"
    label 'process_low'

    input:
    tuple val(meta), val(options),
        path(imputed, stageAs: 'imputed?/*'),
        path(quality, stageAs: 'imputed?/*'),
        path(sample_file, stageAs: 'sample_file?/*'),
        path(markers, stageAs: 'markers/*'),
        path(truth, stageAs: 'truth/*'),
        path(typed, stageAs: 'typed/*'),
        path(groups, stageAs: 'groups/*'),
        path(ancestry, stageAs: 'ancestry?/*'),
        path(samples, stageAs: 'samples/*'),
        path(name_map, stageAs: 'name_map/*'),
        path(excluded_sites, stageAs: 'excluded_sites/*'),
        path(frequencies, stageAs: 'frequencies/*'),
        val(set_names),
        path(set_files, stageAs: 'set?/*', arity: '0..*')

    output:
    tuple val(meta), path("${meta.id}.*"), emit: partial

    script:
    """
    imputiq-score ${formatOptions(imputed: imputed, sample_file: sample_file, markers: markers)} \\
        ${formatOptions(truth: truth, typed: typed, groups: groups, ancestry: ancestry)} \\
        ${formatOptions(samples: samples, name_map: name_map, excluded_sites: excluded_sites)} ${formatOptions(options)} \\
        ${formatOptions(frequencies: frequencies, variant_sets: formatNamedPaths(set_names, set_files))} \\
        --partial --threads ${task.cpus} --out ${meta.id} ${task.ext.args ?: ''}
    """
}
