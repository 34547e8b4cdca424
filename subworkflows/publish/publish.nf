// Nextflow's publishDir copies directly to the final name, where a kill or a full disk would leave
// a truncated file.

include { resolveOutputPath ; writeTemporaryFiles ; commitFiles ; replaceFiles ; failPublishing } from './output_directory'

// A stage's summary marks its directory as complete, so it is deleted first and written last.
def sortSummaryLast(names) {
    return names.sort(false) { name -> name.endsWith('.summary.json') && !name.endsWith('.expected.summary.json') ? 1 : 0 }
}

// Replaces the files that the directory's manifest in pipeline_info/ lists, and no others.
def publishDirectory(settings, components, paths) {
    def directory = resolveOutputPath(settings, components)
    def contents = paths.collectEntries { path -> [directory.resolve(path.name), path] }
    if (components == ['pipeline_info']) {
        return replaceFiles(contents)
    }
    def manifest = resolveOutputPath(settings, ['pipeline_info', '.published'] + components + ['.list'])
    def names = sortSummaryLast(paths.collect { path -> path.name })
    def previous_names = manifest.exists() ? manifest.readLines('UTF-8') : []
    def conflict = (names - previous_names).find { name -> directory.resolve(name).exists() }
    if (conflict) {
        failPublishing("${directory.resolve(conflict)}: no earlier run published this file, so it is not replaced. Move it")
    }
    writeTemporaryFiles([(manifest): names.join('\n')] + contents)
    previous_names.reverse().each { name -> directory.resolve(name).delete() }
    commitFiles([manifest] + names.collect { name -> directory.resolve(name) })
}

// Publishes each result as it arrives, and the report after all of them.
workflow PUBLISH {
    take:
    results // [components of a directory under --outdir, prefix of the file names, files]
    report
    settings

    main:
    results
        .concat(report.map { paths -> [[], 'report', paths] })
        .subscribe { components, _prefix, paths -> publishDirectory(settings, components, paths) }
}
