// The files of pipeline_info/ that are written before the first task and after a failure.

include { resolveOutputPath ; replaceFiles } from './output_directory'

// The temporary names that conf/logs.config gives Nextflow's own records, by their final names.
def getTemporaryLogs(outdir) {
    def start_time = java.lang.management.ManagementFactory.getRuntimeMXBean().getStartTime()
    def pages = ['timeline.html', 'resources.html'].collectEntries { name -> [name, workflow.launchDir.resolve(".nextflow/${start_time}.${name}")] }
    return outdir.contains('://') ? [:] : pages + ['trace.tsv': workflow.launchDir.resolve("${outdir}/pipeline_info/.${start_time}.trace.tsv")]
}

def deleteTemporaryLogsOnExit(outdir) {
    getTemporaryLogs(outdir).each { _name, path -> path.toFile().deleteOnExit() }
}

// Nextflow keeps writing to the open trace after it is renamed, and writes the pages through the links.
def redirectLogs(settings) {
    getTemporaryLogs(settings.outdir).each { name, path ->
        def destination = resolveOutputPath(settings, ['pipeline_info', name]).toAbsolutePath()
        if (name != 'trace.tsv') {
            path.parent.mkdirs()
            java.nio.file.Files.createSymbolicLink(path, destination)
        }
        else if (path.exists()) {
            path.moveTo(destination)
        }
    }
}

def recordParameters(settings) {
    def record = groovy.json.JsonOutput.toJson([nextflow: nextflow.version.toString(), command: workflow.commandLine, params: settings])
    replaceFiles([(resolveOutputPath(settings, ['pipeline_info', 'params.json'])): groovy.json.JsonOutput.prettyPrint(record)])
    resolveOutputPath(settings, ['pipeline_info', 'failed_task.summary.json']).delete()
}

// The summary is a file, or a line of the standard output if the task ran in a scratch directory: see
// conf/logs.config. Its status distinguishes it from the summaries among the task's inputs.
def readFailedSummary(task_directory) {
    def paths = (task_directory.listFiles() ?: []).findAll { path -> path.name.endsWith('.summary.json') || path.name == '.command.out' }
    def texts = paths.findAll { path -> path.exists() }.collect { path ->
        path.name == '.command.out' ? path.getText('UTF-8').find(/(?<=\nTask summary: ).*/) : path.getText('UTF-8')
    }
    return texts.find { text -> text?.contains('"status": "failed"') }
}

def recordFailure(error_report, work_directory, settings) {
    // A task on a full disk cannot write its own error message.
    if (work_directory.scheme == 'file' && work_directory.toFile().usableSpace < 10000000) {
        log.error("${work_directory}: No space left on device. Free some, and add -resume.")
    }
    // A failed task has no results, but the counts in its summary may explain the failure.
    def matcher = (error_report ?: '') =~ /Work dir:\s+(.+)/
    def summary = matcher.find() ? readFailedSummary(file(matcher.group(1).trim(), glob: false)) : null
    if (summary) {
        replaceFiles([(resolveOutputPath(settings, ['pipeline_info', 'failed_task.summary.json'])): groovy.json.JsonOutput.prettyPrint(summary)])
    }
}
