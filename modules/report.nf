include { condaEnvironment ; image } from '../workflows/utils/digests'

process REPORT {
    label 'cohort'
    label 'result'
    container { image('main') }
    conda { condaEnvironment('main') }

    input:
    path folders, stageAs: 'run/*', arity: '0..*'
    path gwas, stageAs: 'run/gwas/*', arity: '0..*'
    path pan, stageAs: 'run/pan/*', arity: '0..*'
    path qc, stageAs: 'run/qc/*', arity: '0..*'
    path info, stageAs: 'run/pipeline_info/*'
    val source_digest

    output:
    path 'report.html', emit: report

    script:
    """
    epiclock report run --out report.html
    """

    stub:
    """
    touch report.html
    """
}
