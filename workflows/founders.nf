// The genomes of the founders that the sheet's strains descend from, and their panel.

include { FOUNDER_PANEL } from '../modules/founder_panel'
include { FOUNDER_VARIANTS } from '../modules/founder_variants'
include { G2GTOOLS } from '../modules/g2gtools'
include { sourceDigest } from './utils/digests'
include { flags } from './utils/shell'

workflow FOUNDERS {
    take:
    strains // the strain of each FASTQ row
    files // value: [parameter: file], and the build as `genome`
    settings // the parameters

    main:
    def fasta = files.map { named -> named.fasta }
    FOUNDER_VARIANTS(
        strains.unique().toSortedList().map { all -> all.findAll() }.filter { all -> all && (settings.founder_vcf || settings.founder_genomes) },
        files.map { named -> [named.founder_genomes, named.founder_vcf].collectMany { given -> given instanceof List ? given : [given] } },
        fasta,
        flags(founders: settings.founders),
        sourceDigest('founders'),
    )
    def plan = FOUNDER_VARIANTS.out.plan.map { json -> new groovy.json.JsonSlurper().parseText(json.getText('UTF-8')) }
    G2GTOOLS(
        FOUNDER_VARIANTS.out.variants.flatMap { vcfs, indexes, genome ->
            vcfs.collect { vcf -> [vcf.simpleName, vcf, indexes.find { index -> index.simpleName == vcf.simpleName }, genome] }
        }
    )
    def ready = plan
        .combine(files)
        .flatMap { chosen, named -> chosen.ready.collect { founder, names -> [founder] + names.collect { name -> named.founder_genomes.resolve(name) } } }
    def built = G2GTOOLS.out.genome.mix(ready)
    FOUNDER_PANEL(built.flatMap { _founder, genome, vci -> [genome, vci] }.toSortedList { path -> path.name }.filter { all -> all }, fasta, sourceDigest('founders'))

    sets = plan.toList().map { found ->
        def by_strain = found ? found[0].sets : [:]
        if (!by_strain && (settings.founder_vcf || settings.founder_genomes)) {
            log.warn('Founders were given, but no FASTQ row has DO or one of them as its strain. All reads are aligned to the reference.')
        }
        by_strain
    }
    genomes = built.map { founder, genome, _vci -> [founder, genome] }
    panel = FOUNDER_PANEL.out.panel.toList().map { found -> found ? found[0] : [] }

    emit:
    sets // value: [strain: its founders]
    genomes // [founder, FASTA]
    panel // value: the folder, or [] if no sample has founders
}
