// Functions that the modules share.

// Quotes any text as one shell argument.
def shellQuote(text) {
    return "'" + text.toString().replace("'", "'\\''") + "'"
}

// Options from a map: true is a flag, a list repeats its option, and
// null, false, '' or [] is omitted. So is an index that is staged in one input with its file.
def formatOptions(values) {
    def arguments = values.collectMany { name, value ->
        def option = '--' + name.replace('_', '-')
        if (value == null || value == '' || value instanceof Boolean) {
            return value ? [option] : []
        }
        def items = (value instanceof Collection ? value : [value]).findAll { item -> !(item instanceof Path && item.name ==~ /.*\.(tbi|csi)/) }
        return items.collect { item -> "${option} ${shellQuote(item)}" }
    }
    return arguments.join(' ')
}

// The values NAME=PATH of an option.
def formatNamedPaths(names, paths) {
    return [names, paths].transpose().collect { name, path -> name + '=' + path.toString() }
}

// Makes panel.vcf.gz of the staged all.vcf.gz, without the samples in `excluded_samples` (a file, or []),
// for a program that cannot exclude any. The copy lasts as long as the task.
def formatPanelSubsetCommand(excluded_samples) {
    return excluded_samples
        ? "bcftools view --no-update --samples-file ^${excluded_samples} -Oz1 -o panel.vcf.gz all.vcf.gz"
        : 'ln -s all.vcf.gz panel.vcf.gz'
}

// Makes batch.bcf of the `contigs` of a staged VCF and its index. Without contigs it does nothing.
def formatBatchCommand(genotypes, contigs) {
    def list_command = "printf '%s\\t1\\t4000000000\\n' ${contigs.collect { contig -> shellQuote(contig) }.join(' ')} >contigs.tsv"
    def source = formatOptions(genotypes: genotypes) - '--genotypes '
    return contigs ? "${list_command}; bcftools view --no-update --regions-file contigs.tsv -Ob1 -o batch.bcf ${source}" : ''
}

// The JVM options for a task. The heap leaves room for the rest of the process, and the locale
// is fixed because BEAGLE 3 would otherwise write decimal commas. `fast_startup` disables the C2 compiler.
def formatJavaOptions(memory, fast_startup) {
    def heap = memory ? "-Xmx${(memory.toMega() * 0.8).intValue()}m" : ''
    def compiler = fast_startup ? '-XX:TieredStopAtLevel=1' : ''
    return "_JAVA_OPTIONS='${heap} ${compiler} -XX:+UseParallelGC -XX:-UsePerfData -Duser.language=en -Dfile.encoding=UTF-8'"
}

// Beagle 5 with the arguments common to all calls. One window spans the chunk, since Beagle silently drops
// the sites of a window that has no typed site.
def formatBeagleCommand(cpus, seed, window_cm) {
    return "beagle nthreads=${cpus} seed=${seed} window=${window_cm}"
}
