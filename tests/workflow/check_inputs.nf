// Validates each case of --cases as the pipeline does, since starting Nextflow for each
// would take minutes. Writes the experiments, or the message, to outcomes.json.

include { parseSettings ; readParameterSchemas } from '../../subworkflows/inputs/parameters'
include { readExperiments } from '../../subworkflows/inputs/experiments'
include { readJson } from '../../subworkflows/inputs/files'

def getRootMessage(exception) {
    return exception.cause ? getRootMessage(exception.cause) : exception.message
}

def checkCase(parameters) {
    def defaults = readParameterSchemas().collectEntries { name, schema -> [name, schema['default']] }
    try {
        def settings = parseSettings(defaults + parameters, [])
        def experiments = readExperiments(settings).collect { experiment ->
            experiment.collectEntries { name, value -> [name, value.toString()] }
        }
        return [settings: settings, experiments: experiments]
    }
    catch (Exception exception) {
        return [message: getRootMessage(exception)]
    }
}

workflow {
    def outcomes = readJson(file(params.cases)).collectEntries { name, parameters -> [name, checkCase(parameters)] }
    file('outcomes.json').text = groovy.json.JsonOutput.toJson(outcomes)
}
