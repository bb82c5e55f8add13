include { condaEnvironment ; image } from '../workflows/utils/digests'

// Problems go into the plan, where the workflow adds those that only it can see.
// The stub checks too, since the rest of a stub run follows the plan.
process CHECK_SHEET {
    label 'light'
    container { image('main') }
    conda { condaEnvironment('main') }

    input:
    path sheet, stageAs: 'sheet/*'
    val options
    val source_digest

    output:
    tuple path('plan.json'), path('cohort.tsv'), emit: plan

    script:
    """
    touch cohort.tsv
    epiclock check ${sheet} --plan plan.json ${options}
    """

    stub:
    """
    touch cohort.tsv
    epiclock check ${sheet} --plan plan.json ${options}
    """
}
