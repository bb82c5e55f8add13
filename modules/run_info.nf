include { condaEnvironment ; image } from '../workflows/utils/digests'
include { quote } from '../workflows/utils/shell'

process RUN_INFO {
    label 'light'
    label 'result'
    container { image('main') }
    conda { condaEnvironment('main') }

    input:
    path sheet, stageAs: 'sheet.tsv'
    val versions
    val parameters

    output:
    path 'pipeline_info/*', arity: '3', emit: results

    script:
    """
    mkdir pipeline_info
    cp sheet.tsv pipeline_info/cohort.tsv
    printf '%s\\t%s\\n' tool version ${versions.flatten().collect { cell -> quote(cell) }.join(' ')} > pipeline_info/versions.tsv
    printf '%s\\n' ${quote(parameters)} > pipeline_info/params.json
    """

    stub:
    """
    mkdir pipeline_info
    touch pipeline_info/cohort.tsv pipeline_info/versions.tsv pipeline_info/params.json
    """
}
