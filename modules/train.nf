include { condaEnvironment ; image } from '../workflows/utils/digests'
include { flags } from '../workflows/utils/shell'

// Fits the clocks, and validates them or gathers the parts that did.
process TRAIN {
    label 'cohort'
    label 'result'
    container { image('main') }
    conda { condaEnvironment('main') }

    input:
    path parts, stageAs: 'parts/*', arity: '0..*'
    path matrix
    path cohort
    path conserved, stageAs: 'conserved/*'
    path gtf, stageAs: 'genes/*'
    val options
    val source_digest

    output:
    path 'clocks', emit: clocks

    script:
    """
    epiclock train ${matrix} --samples ${cohort} ${flags(conserved_cpgs: conserved, gtf: gtf, gather: parts)} \\
        ${options} --threads ${task.cpus} --out clocks
    """

    stub:
    """
    mkdir clocks
    touch clocks/predictions.tsv clocks/summary.tsv
    """
}
