include { condaEnvironment ; image } from '../workflows/utils/digests'

process MATRIX {
    label 'cohort'
    label 'result'
    container { image('main') }
    conda { condaEnvironment('main') }

    input:
    path cohort
    path counts, stageAs: 'counts/*'
    val options
    val source_digest

    output:
    path 'matrix', emit: matrix

    script:
    """
    epiclock matrix ${cohort} ${options} --threads ${task.cpus} --out matrix
    """

    stub:
    """
    mkdir matrix
    touch matrix/matrix.parquet matrix/samples.tsv
    """
}
