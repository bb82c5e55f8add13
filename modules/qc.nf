include { condaEnvironment ; image ; sourceDigest } from '../workflows/utils/digests'

process QC {
    label 'light'
    label 'result'
    container { image('main') }
    conda { condaEnvironment('main') }
    ext sources: { sourceDigest('qc') }

    input:
    path cohort
    path counts, stageAs: 'counts/*'
    path logs, stageAs: 'logs/*', arity: '0..*'
    val options

    output:
    path 'qc/*', arity: '1..*', emit: results

    script:
    """
    # Sources ${task.ext.sources}
    mkdir -p logs
    epiclock qc ${cohort} --reports logs ${options} --out qc
    """

    stub:
    """
    mkdir qc
    touch qc/samples.tsv
    """
}
