// Run once at installation, so that the JVM can archive the classes that a pipeline loads.
process GREET {
    input:
    val name

    output:
    tuple val(name), path('greeting.txt'), eval('echo version')

    script:
    """
    echo hello ${name} > greeting.txt
    """
}

workflow {
    GREET(channel.of('a', 'b')).groupTuple().map { row -> row[0] }.collect().view()
}
