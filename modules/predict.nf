include { condaEnvironment ; image ; sourceDigest } from '../workflows/utils/digests'
include { flags } from '../workflows/utils/shell'

process PREDICT {
    label 'cohort'
    label 'result'
    container { image('main') }
    conda { condaEnvironment('main') }
    ext sources: { sourceDigest('predict') }

    input:
    path cohort
    path counts, stageAs: 'counts/*'
    path clocks, stageAs: 'applied/?/*', arity: '1..*'
    path chain, stageAs: 'chain/*'
    val options

    output:
    path 'clocks', emit: clocks

    script:
    """
    # Sources ${task.ext.sources}
    epiclock predict ${cohort} ${flags(clock: clocks, chain: chain)} ${options} \\
        --threads ${task.cpus} --out clocks/predictions.tsv
    """

    stub:
    """
    mkdir clocks
    touch clocks/predictions.tsv
    """
}
