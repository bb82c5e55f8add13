include { condaEnvironment ; image } from '../workflows/utils/digests'

// The batches' gene signal as one matrix.
process PAN_JOIN {
    label 'cohort'
    label 'result'
    container { image('main') }
    conda { condaEnvironment('main') }

    input:
    path batches, stageAs: 'batches/*', arity: '1..*'
    val source_digest

    output:
    path 'pan/genes.parquet', emit: genes

    script:
    """
    epiclock pan join batches/* --out pan/genes.parquet
    """

    stub:
    """
    mkdir pan
    touch pan/genes.parquet
    """
}
