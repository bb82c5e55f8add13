#!/usr/bin/env nextflow

// epiclock: from bisulfite reads and ChIP-seq peaks to epigenetic age.

include { CLOCKS } from './workflows/clocks'
include { COUNTS } from './workflows/counts'
include { INPUTS } from './workflows/inputs'
include { REPORTS } from './workflows/reports'
include { STATISTICS } from './workflows/statistics'
include { helpText } from './workflows/utils/parameters'
include { enabled } from './workflows/utils/shell'

workflow {
    if (enabled(params.help)) {
        println(helpText())
    }
    else {
        EPICLOCK(params.collectEntries { name, value -> [name, value] })
        def report = file("${params.outdir}/report.html").toUriString()
        def run = workflow
        workflow.onComplete = {
            println(run.success ? "Done. Open ${report}" : 'The run stopped. Correct the problem above, then run again with -resume to keep the finished work.')
        }
    }
}

workflow EPICLOCK {
    take:
    settings // the parameters

    main:
    def inputs = INPUTS(settings)
    def counted = COUNTS(inputs.runs.filter { meta, _files -> meta.kind != 'peaks' }, inputs.files, settings)
    def counts = counted.counts.toSortedList { store -> store.name }
    def clocks = CLOCKS(inputs.cohort, counts, inputs.files, settings)
    def statistics = STATISTICS(inputs.cohort, clocks.predictions, inputs.files, settings)
    REPORTS(inputs.cohort, counts, counted.logs, clocks.results.mix(statistics.acceleration), statistics.gwas, settings)
}
