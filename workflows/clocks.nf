// From counts to ages: apply the clocks that --clocks names, or train new ones.

include { FETCH_CLOCK } from '../modules/fetch_clock'
include { MATRIX } from '../modules/matrix'
include { PREDICT } from '../modules/predict'
include { TRAIN } from '../modules/train'
include { TRAIN_PART } from '../modules/train_part'
include { sourceDigest } from './utils/digests'
include { flags } from './utils/shell'

workflow CLOCKS {
    take:
    cohort // value: the sheet, with a row a sample
    counts // value: every sample's counts store
    files // value: [parameter: file]
    settings // the parameters

    main:
    def folders = settings.clocks ? APPLY_CLOCKS(cohort, counts, files, settings) : TRAIN_CLOCKS(cohort, counts, files, settings)

    predictions = folders.map { folder -> folder.resolve('predictions.tsv') }.filter { table -> table.exists() }
    results = folders

    emit:
    predictions
    results
}

workflow TRAIN_CLOCKS {
    take:
    cohort
    counts
    files
    settings

    main:
    def filters = settings.subMap('genome', 'min_cpgs', 'max_interval', 'min_confident', 'max_missing', 'neighbours')
    MATRIX(cohort, counts, flags(filters + [allow_empty: true]), sourceDigest('matrix'))
    // Without a usable matrix the folder holds the reason, for the report.
    def matrix = MATRIX.out.matrix.filter { folder -> folder.resolve('matrix.parquet').exists() }

    def choices = settings.subMap('genome', 'model', 'cv', 'folds', 'inner_folds', 'penalty', 'seed')
    def options = flags(choices + [allow_untrained: true])
    def conserved = files.map { named -> named.conserved_cpgs }
    def shares = counts.flatMap { stores ->
        def tasks = settings.train_tasks ? settings.train_tasks.toString().toInteger() : stores.size().intdiv(150)
        tasks > 1 ? (1..tasks).collect { part -> [part, tasks] } : []
    }
    def parts = TRAIN_PART(shares, matrix, cohort, conserved, options, sourceDigest('train')).toSortedList { part -> part.name }
    def clocks = TRAIN(parts, matrix, cohort, conserved, files.map { named -> named.gtf }, options, sourceDigest('train'))

    folders = MATRIX.out.matrix.mix(clocks)
    folders.map { folder -> whyUntrained(folder) }.filter { reason -> reason }.subscribe { reason -> log.warn("No clock was trained. ${reason}") }

    emit:
    folders
}

def whyUntrained(folder) {
    def summary = folder.resolve('summary.json')
    def untrained = folder.resolve('untrained.txt')
    if (summary.exists()) {
        return new groovy.json.JsonSlurper().parseText(summary.getText('UTF-8')).reason ?: ''
    }
    return untrained.exists() ? untrained.getText('UTF-8').trim() : ''
}

workflow APPLY_CLOCKS {
    take:
    cohort
    counts
    files
    settings

    main:
    def clocks = files
        .flatMap { named -> named.clocks }
        .mix(FETCH_CLOCK(files.flatMap { named -> named.published_clocks }, sourceDigest('clocks')))
        .toSortedList { clock -> clock.name }
    def options = flags(settings.subMap('genome', 'reference', 'calibrate'))

    emit:
    PREDICT(cohort, counts, clocks, files.map { named -> named.chain }, options, sourceDigest('predict'))
}
