include { condaEnvironment ; image ; sourceDigest } from '../workflows/utils/digests'

process MATRIX {
    label 'cohort'
    label 'result'
    container { image('main') }
    conda { condaEnvironment('main') }
    ext sources: { sourceDigest('matrix') }

    input:
    path cohort
    path counts, stageAs: 'counts/*'
    val options

    output:
    path 'matrix', emit: matrix

    script:
    """
    # Sources ${task.ext.sources}
    epiclock matrix ${cohort} ${options} --threads ${task.cpus} --out matrix
    """

    stub:
    """
    mkdir matrix
    touch matrix/matrix.parquet matrix/samples.tsv
    """
}
