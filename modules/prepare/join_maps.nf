include { formatOptions } from '../command_line'

process JOIN_MAPS {
    label 'process_single'

    input:
    tuple val(meta), path(maps, stageAs: 'map?/*')
    val drop_falling

    output:
    tuple val(meta), path('joined.map'), emit: map

    script:
    """
    imputiq-prepare maps ${formatOptions(map: maps, drop_falling: drop_falling)} --out joined
    """
}
