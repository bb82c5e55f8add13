// Quality control, a record of the run, and the report.

include { MULTIQC } from '../modules/multiqc'
include { QC } from '../modules/qc'
include { REPORT } from '../modules/report'
include { RUN_INFO } from '../modules/run_info'
include { sourceDigest } from './utils/digests'
include { flags } from './utils/shell'

workflow REPORTS {
    take:
    cohort // value: the sheet, with a row a sample
    counts // value: every sample's counts store
    logs // the trimmers' and aligners' reports
    folders // result folders, such as matrix and clocks
    gwas // the files of the gwas folder
    pan // the files and folders of the pan folder
    human_genome // value: the build of the human samples, if they have their own
    settings // the parameters

    main:
    def all_logs = logs.flatten().toSortedList { log_file -> log_file.name }
    def qc = QC(cohort, counts, all_logs, human_genome.map { build -> flags(genome: settings.genome, human_genome: build) }, sourceDigest('qc'))
    MULTIQC(all_logs.filter { found -> found }, qc)

    def versions = channel
        .topic('versions')
        .mix(channel.of(['epiclock', workflow.manifest.version], ['Nextflow', nextflow.version.toString()]))
        .unique()
        .toSortedList { version -> version.join(' ') }
    def parameters = groovy.json.JsonOutput.toJson(new TreeMap(settings.findAll { _name, value -> value != null }))
    def info = RUN_INFO(cohort, versions, parameters)

    emit:
    REPORT(folders.toSortedList { folder -> folder.name }, gwas.toSortedList { table -> table.name }, pan.toSortedList { item -> item.name }, qc, info, sourceDigest('report'))
}
