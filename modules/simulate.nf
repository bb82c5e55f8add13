include { condaEnvironment ; image } from '../workflows/utils/digests'

// The stub simulates too, since the rest of a stub run follows the simulated sheet.
process SIMULATE {
    label 'light'
    label 'result'
    container { image('main') }
    conda { condaEnvironment('main') }

    input:
    val command
    val source_digest

    output:
    path 'simulated', emit: cohort

    script:
    """
    epiclock simulate ${command} --out simulated
    """

    stub:
    """
    epiclock simulate ${command} --out simulated
    """
}
