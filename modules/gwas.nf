include { condaEnvironment ; image } from '../workflows/utils/digests'
include { flags } from '../workflows/utils/shell'

process GWAS {
    label 'cohort'
    label 'result'
    container { image('main') }
    conda { condaEnvironment('main') }

    input:
    path phenotypes
    path genotypes, stageAs: 'genotypes/*', arity: '1..*'
    path gtf, stageAs: 'genes/*'
    val options
    val source_digest

    output:
    path 'gwas/pylmm', optional: true, emit: pylmm
    path 'gwas/*', arity: '1..*', emit: results

    script:
    """
    epiclock gwas --phenotypes ${phenotypes} ${flags(genotypes: genotypes.take(1), gtf: gtf)} \\
        ${options} --allow-empty --threads ${task.cpus} --out gwas
    """

    stub:
    """
    mkdir -p gwas/pylmm
    touch gwas/associations.tsv gwas/peaks.tsv
    """
}
