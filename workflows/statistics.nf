// From ages to intervention tests and association mapping.

include { ACCELERATION } from '../modules/acceleration'
include { GWAS } from '../modules/gwas'
include { PHENOTYPES } from '../modules/phenotypes'
include { PYLMM } from '../modules/pylmm'
include { sourceDigest } from './utils/digests'
include { enabled ; flags } from './utils/shell'

workflow STATISTICS {
    take:
    cohort // value: the sheet, with a row a sample
    predictions // the table of ages, or nothing if there is no clock
    files // value: [parameter: file]
    settings // the parameters

    main:
    def genotypes = files.map { named -> named.genotypes }
    ACCELERATION(predictions, cohort, sourceDigest('acceleration'))
    PHENOTYPES(predictions, cohort, genotypes, flags(clock: settings.gwas_clock, study: settings.gwas_study, tissue: settings.gwas_tissue), sourceDigest('phenotypes'))

    def options = flags(settings.subMap('genome', 'covariates', 'kinship', 'maf', 'permutations', 'seed') + [loco: enabled(settings.loco)])
    GWAS(settings.genotypes ? PHENOTYPES.out.phenotypes : channel.empty(), genotypes, files.map { named -> named.gtf }, options, sourceDigest('gwas'))
    PYLMM(enabled(settings.pylmm) ? GWAS.out.pylmm : channel.empty())

    acceleration = ACCELERATION.out.results
    gwas = PHENOTYPES.out.results.mix(GWAS.out.results, PYLMM.out.results).flatten()

    emit:
    acceleration
    gwas
}
