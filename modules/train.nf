include { condaEnvironment ; image ; sourceDigest } from '../workflows/utils/digests'
include { flags } from '../workflows/utils/shell'

// Fits the clocks, and validates them or gathers the parts that did.
process TRAIN {
    label 'cohort'
    label 'result'
    container { image('main') }
    conda { condaEnvironment('main') }
    ext sources: { sourceDigest('train') }

    input:
    path parts, stageAs: 'parts/*', arity: '0..*'
    path matrix
    path cohort
    path conserved, stageAs: 'conserved/*'
    path gtf, stageAs: 'genes/*'
    val options

    output:
    path 'clocks', emit: clocks

    script:
    """
    # Sources ${task.ext.sources}
    epiclock train ${matrix} --samples ${cohort} ${flags(conserved_cpgs: conserved, gtf: gtf, gather: parts)} \\
        ${options} --threads ${task.cpus} --out clocks
    """

    stub:
    """
    mkdir clocks
    touch clocks/predictions.tsv clocks/summary.tsv
    """
}
