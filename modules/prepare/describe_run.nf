include { formatOptions } from '../command_line'

// Writes a run's provenance (run.json), and its own copy of the array's LD table.
process DESCRIBE_RUN {
    tag "${meta.id}"
    label 'process_single'

    input:
    tuple val(meta), val(metadata), path(summaries, stageAs: 'summary?/*'), path(ld, stageAs: 'ld/*')

    output:
    tuple val(meta), path("${meta.id}.{run.json,ld.tsv.gz*}", arity: '1..*'), emit: results

    script:
    """
    imputiq-prepare describe ${formatOptions(labels: groovy.json.JsonOutput.toJson(metadata), summary: summaries)} \\
        --out ${meta.id}
    for table in ${ld ? 'ld/*' : ''}; do
        cp "\$table" "${meta.id}.ld.\${table##*.ld.}"
    done
    """
}
