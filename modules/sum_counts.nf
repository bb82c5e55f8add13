include { condaEnvironment ; image } from '../workflows/utils/digests'
include { flags ; quote } from '../workflows/utils/shell'

// Imports call files and sums each sample's pieces, for a batch of samples.
process SUM_COUNTS {
    tag { samples[0] }
    label 'light'
    label 'result'
    container { image('main') }
    conda { condaEnvironment('main') }

    input:
    tuple val(samples), val(formats), path(pieces, stageAs: 'in/?/*', arity: '1..*')
    path fasta, stageAs: 'genome/*'
    val genome
    val source_digest

    output:
    path 'counts/*.parquet', arity: '1..*', emit: counts

    script:
    def cells = [samples, samples, pieces, formats].transpose().collectMany { row -> row.collect { cell -> quote(cell ?: "") } }
    """
    printf '%s\\t%s\\t%s\\t%s\\n' sample file_id calls format ${cells.join(' ')} > batch.tsv
    epiclock counts batch.tsv ${flags(fasta: fasta, genome: genome)} --out counts
    """

    stub:
    """
    mkdir counts
    touch ${samples.collect { id -> "counts/${id}.parquet" }.join(' ')}
    """
}
