include { condaEnvironment ; image ; sourceDigest } from '../workflows/utils/digests'

process REPORT {
    label 'cohort'
    label 'result'
    container { image('main') }
    conda { condaEnvironment('main') }
    ext sources: { sourceDigest('report') }

    input:
    path folders, stageAs: 'run/*', arity: '0..*'
    path gwas, stageAs: 'run/gwas/*', arity: '0..*'
    path pan, stageAs: 'run/pan/*', arity: '0..*'
    path qc, stageAs: 'run/qc/*', arity: '0..*'
    path info, stageAs: 'run/pipeline_info/*'

    output:
    path 'report.html', emit: report

    script:
    """
    # Sources ${task.ext.sources}
    epiclock report run --out report.html
    """

    stub:
    """
    touch report.html
    """
}
