include { condaEnvironment ; image } from '../workflows/utils/digests'

process QC {
    label 'light'
    label 'result'
    container { image('main') }
    conda { condaEnvironment('main') }

    input:
    path cohort
    path counts, stageAs: 'counts/*'
    path logs, stageAs: 'logs/*', arity: '0..*'
    val options
    val source_digest

    output:
    path 'qc/*', arity: '1..*', emit: results

    script:
    """
    mkdir -p logs
    epiclock qc ${cohort} --reports logs ${options} --out qc
    """

    stub:
    """
    mkdir qc
    touch qc/samples.tsv
    """
}
