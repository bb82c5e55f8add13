include { condaEnvironment ; image } from '../workflows/utils/digests'

// Checks that mates match, trims NuGEN's diversity bases, and cuts a run into pieces.
process SPLIT_READS {
    tag { meta.run }
    label 'light'
    container { image('main') }
    conda { condaEnvironment('main') }

    input:
    tuple val(meta), path(reads, arity: '1..2')
    val reads_per_piece
    val source_digest

    output:
    tuple val(meta), path('pieces/*.fq.gz', arity: '1..*'), emit: pieces
    path 'pieces/*.split.json', emit: logs

    script:
    """
    epiclock split ${reads} --name ${meta.run} --library ${meta.library} \\
        --reads-per-piece ${reads_per_piece} --out pieces
    """

    stub:
    """
    mkdir pieces
    touch pieces/${meta.run}.split.json pieces/${meta.run}.part1_${meta.single_end ? 1 : '{1,2}'}.fq.gz
    """
}
