include { condaEnvironment ; image } from '../workflows/utils/digests'

process ACCELERATION {
    label 'light'
    label 'result'
    container { image('main') }
    conda { condaEnvironment('main') }

    input:
    path predictions
    path cohort
    val source_digest

    output:
    path 'acceleration', emit: results

    script:
    """
    epiclock acceleration ${predictions} --samples ${cohort} --out acceleration
    """

    stub:
    """
    mkdir acceleration
    touch acceleration/acceleration.tsv acceleration/tests.tsv
    """
}
