include { condaEnvironment ; image } from '../workflows/utils/digests'
include { flags } from '../workflows/utils/shell'

// One share of the cross-validation.
process TRAIN_PART {
    tag { "${part}/${parts}" }
    label 'cohort'
    container { image('main') }
    conda { condaEnvironment('main') }

    input:
    tuple val(part), val(parts)
    path matrix
    path cohort
    path conserved, stageAs: 'conserved/*'
    val options
    val source_digest

    output:
    path "part_${part}", emit: part

    script:
    """
    epiclock train ${matrix} --samples ${cohort} ${flags(conserved_cpgs: conserved)} ${options} \\
        --part ${part}/${parts} --threads ${task.cpus} --out part_${part}
    """

    stub:
    """
    mkdir part_${part}
    """
}
