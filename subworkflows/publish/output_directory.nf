// Writes files under --outdir atomically, and keeps different runs' results from being mixed there.

include { readJson } from '../inputs/files'

def resolveOutputPath(settings, components) {
    return file(settings.outdir, glob: false).resolve(components.join('/'))
}

def getTemporaryPath(path) {
    return path.resolveSibling(".${path.name}.partial".toString())
}

// `contents` maps each destination path to a file or a string.
def writeTemporaryFiles(contents) {
    try {
        contents.each { path, content ->
            path.parent.mkdirs()
            content instanceof Path ? content.copyTo(getTemporaryPath(path)) : getTemporaryPath(path).setText(content, 'UTF-8')
        }
    }
    catch (IOException exception) {
        contents.each { path, _content -> getTemporaryPath(path).delete() }
        failPublishing("${contents.keySet().last().parent}: the results cannot be written (${exception.message}). Fix that")
    }
}

// Nextflow hides the message of an error that is raised inside an operator's closure.
def failPublishing(message) {
    log.error("${message}, and add -resume.")
    error('Publishing failed.')
}

def commitFiles(paths) {
    paths.each { path -> getTemporaryPath(path).moveTo(path) }
}

def replaceFiles(contents) {
    writeTemporaryFiles(contents)
    commitFiles(contents.keySet())
}

// Returns the open lock file, or null for a bucket. The system releases the lock if the run is killed.
def lockOutputDirectory(settings) {
    def directory = resolveOutputPath(settings, ['pipeline_info'])
    if (directory.scheme != 'file') {
        return null
    }
    directory.mkdirs()
    def lock_file = new java.io.RandomAccessFile(directory.resolve('.lock').toFile(), 'rw')
    try {
        if (!lock_file.getChannel().tryLock()) {
            error("--outdir ${directory.parent} is in use by another run. Wait for it to end, or give another --outdir.")
        }
    }
    catch (IOException exception) {
        log.warn("--outdir ${directory.parent} cannot be locked (${exception.message}). Start only one run on it at a time.")
    }
    return lock_file
}

// Records each experiment's cohort, and stops if its name already has the results of another cohort.
def registerCohorts(experiments, settings) {
    def records = experiments.collectEntries { experiment ->
        def cohort = [genotypes: experiment.genotypes ?: experiment.imputed, samples: experiment.samples ? [experiment.samples] : []]
            .collectEntries { name, paths -> [name, paths.collect { path -> path.toUriString() }.sort()] }
        def record = resolveOutputPath(settings, ['pipeline_info', '.cohorts', "${experiment.id}.json"])
        def previous = record.exists() ? readJson(record) : cohort
        // An upload may be scored on a subset of its samples.
        def result_types = ['accuracy', 'ancestry'] + (previous.genotypes == cohort.genotypes ? [] : ['upload'])
        if (previous != cohort && result_types.any { type -> resolveOutputPath(settings, [type, experiment.id]).exists() }) {
            def sources = (previous.genotypes.take(1) + previous.samples).join(' with --samples ')
            error("--outdir ${settings.outdir} has experiment '${experiment.id}' from another cohort, ${sources}. Give another --outdir, or a new name with --experiment.")
        }
        [record, groovy.json.JsonOutput.toJson(cohort)]
    }
    replaceFiles(records)
}
