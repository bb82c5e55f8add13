include { condaEnvironment ; image ; sourceDigest } from '../workflows/utils/digests'

// The stub simulates too, since the rest of a stub run follows the simulated sheet.
process SIMULATE {
    label 'light'
    label 'result'
    container { image('main') }
    conda { condaEnvironment('main') }
    ext sources: { sourceDigest('simulate') }

    input:
    val command

    output:
    path 'simulated', emit: cohort

    script:
    """
    # Sources ${task.ext.sources}
    epiclock simulate ${command} --out simulated
    """

    stub:
    """
    epiclock simulate ${command} --out simulated
    """
}
