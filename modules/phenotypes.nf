include { condaEnvironment ; image } from '../workflows/utils/digests'
include { flags } from '../workflows/utils/shell'

process PHENOTYPES {
    label 'light'
    label 'result'
    container { image('main') }
    conda { condaEnvironment('main') }

    input:
    path predictions
    path cohort
    path genotypes, stageAs: 'genotypes/*', arity: '0..*'
    val options
    val source_digest

    output:
    path 'gwas/phenotypes.tsv', emit: phenotypes
    path 'gwas/*', arity: '1..*', emit: results

    script:
    """
    epiclock phenotypes ${predictions} --samples ${cohort} ${flags(genotypes: genotypes.take(1))} \\
        ${options} --allow-empty --out gwas
    """

    stub:
    """
    mkdir gwas
    touch gwas/phenotypes.tsv
    """
}
