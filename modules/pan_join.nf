include { condaEnvironment ; image ; sourceDigest } from '../workflows/utils/digests'

// The batches' gene signal as one matrix.
process PAN_JOIN {
    label 'cohort'
    label 'result'
    container { image('main') }
    conda { condaEnvironment('main') }
    ext sources: { sourceDigest('pan') }

    input:
    path batches, stageAs: 'batches/*', arity: '1..*'

    output:
    path 'pan/genes.parquet', emit: genes

    script:
    """
    # Sources ${task.ext.sources}
    epiclock pan join batches/* --out pan/genes.parquet
    """

    stub:
    """
    mkdir pan
    touch pan/genes.parquet
    """
}
