include { formatOptions } from '../command_line'

process CHECK_PROGRAMS {
    label 'process_single'

    input:
    val imputers
    path impute2, stageAs: 'impute2/*'
    path beagle3, stageAs: 'beagle3/*'

    output:
    path 'programs.versions.json', emit: versions

    script:
    """
    imputiq-prepare programs ${formatOptions(imputer: imputers, impute2: impute2, beagle3: beagle3)} \\
        --out programs
    """
}
