include { condaEnvironment ; image ; sourceDigest } from '../workflows/utils/digests'
include { flags } from '../workflows/utils/shell'

// Gathers the validation's parts, and fits the clocks to all training profiles.
process PAN_TRAIN {
    label 'cohort'
    label 'result'
    container { image('main') }
    conda { condaEnvironment('main') }
    ext sources: { sourceDigest('pan') }

    input:
    path parts, stageAs: 'parts/*', arity: '1..*'
    path genes
    path cohort
    val options

    output:
    path 'pan/clocks', emit: clocks

    script:
    """
    # Sources ${task.ext.sources}
    epiclock pan train ${genes} --samples ${cohort} ${flags(gather: parts)} \\
        ${options} ${task.ext.args ?: ''} --threads ${task.cpus} --out pan/clocks
    """

    stub:
    """
    mkdir -p pan/clocks
    """
}
