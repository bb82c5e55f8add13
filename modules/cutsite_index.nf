include { condaEnvironment ; image ; sourceDigest } from '../workflows/utils/digests'
include { flags } from '../workflows/utils/shell'

process CUTSITE_INDEX {
    tag { kind }
    label 'cohort'
    label 'index'
    container { image('main') }
    conda { condaEnvironment('main') }
    ext sources: { sourceDigest('index') }

    input:
    tuple val(kind), path(fasta, stageAs: 'genome/*'), path(panel)
    val options

    output:
    tuple val(kind), path("cutsite_${kind}"), emit: index

    script:
    """
    # Sources ${task.ext.sources}
    TMPDIR=. epiclock index ${fasta} ${flags(panel: panel)} ${options} --out cutsite_${kind}
    """

    stub:
    """
    mkdir cutsite_${kind}
    """
}
