// From pieces of trimmed reads to BAM files, with the aligner that --aligner names.

include { BISMARK_ALIGN } from '../modules/bismark_align'
include { BISMARK_INDEX } from '../modules/bismark_index'
include { BSSEEKER2_ALIGN } from '../modules/bsseeker2_align'
include { BSSEEKER2_INDEX } from '../modules/bsseeker2_index'
include { enabled } from './utils/shell'

workflow ALIGN {
    take:
    pieces // [meta, FASTQ files]
    files // value: [parameter: file], and the build as `genome`
    settings // the parameters

    main:
    def aligned = settings.aligner == 'bsseeker2' ? BSSEEKER2(pieces, files, settings) : BISMARK(pieces, files)

    emit:
    bam = aligned.bam
    logs = aligned.logs
}

workflow BISMARK {
    take:
    pieces
    files

    main:
    // No index is built unless there is something to align.
    def reference = pieces
        .take(1)
        .combine(files)
        .map { _meta, _reads, named -> named }
        .branch { named ->
            ready: named.bismark_index
            unindexed: true
        }
    def index = BISMARK_INDEX(reference.unindexed.map { named -> [[id: named.genome], named.fasta] })
        .map { _meta, folder -> folder }
        .mix(reference.ready.map { named -> named.bismark_index })
    BISMARK_ALIGN(pieces.combine(index), '')

    emit:
    bam = BISMARK_ALIGN.out.bam
    logs = BISMARK_ALIGN.out.logs
}

workflow BSSEEKER2 {
    take:
    pieces
    files
    settings

    main:
    // BS_Seeker2 uses its index of MspI fragments for single-end reads only.
    def keyed = pieces.map { meta, reads ->
        [enabled(settings.bsseeker2_rrbs) && meta.single_end && !(meta.library in ['wgbs', 'targeted']), meta, reads]
    }
    def needed = keyed.map { fragments, _meta, _reads -> fragments }.unique()
    BSSEEKER2_INDEX(needed.combine(files.map { named -> named.fasta }))
    BSSEEKER2_ALIGN(keyed.combine(BSSEEKER2_INDEX.out.index, by: 0))

    emit:
    bam = BSSEEKER2_ALIGN.out.bam
    logs = BSSEEKER2_ALIGN.out.logs
}
