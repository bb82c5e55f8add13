include { condaEnvironment ; image ; sourceDigest } from '../workflows/utils/digests'

process ACCELERATION {
    label 'light'
    label 'result'
    container { image('main') }
    conda { condaEnvironment('main') }
    ext sources: { sourceDigest('acceleration') }

    input:
    path predictions
    path cohort

    output:
    path 'acceleration', emit: results

    script:
    """
    # Sources ${task.ext.sources}
    epiclock acceleration ${predictions} --samples ${cohort} --out acceleration
    """

    stub:
    """
    mkdir acceleration
    touch acceleration/acceleration.tsv acceleration/tests.tsv
    """
}
