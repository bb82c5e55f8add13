include { condaEnvironment ; image } from '../workflows/utils/digests'
include { flags } from '../workflows/utils/shell'

process PREDICT {
    label 'cohort'
    label 'result'
    container { image('main') }
    conda { condaEnvironment('main') }

    input:
    path cohort
    path counts, stageAs: 'counts/*'
    path clocks, stageAs: 'applied/?/*', arity: '1..*'
    path chain, stageAs: 'chain/*'
    val options
    val source_digest

    output:
    path 'clocks', emit: clocks

    script:
    """
    epiclock predict ${cohort} ${flags(clock: clocks, chain: chain)} ${options} \\
        --threads ${task.cpus} --out clocks/predictions.tsv
    """

    stub:
    """
    mkdir clocks
    touch clocks/predictions.tsv
    """
}
