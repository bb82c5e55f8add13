include { condaEnvironment ; image ; sourceDigest } from '../workflows/utils/digests'
include { flags } from '../workflows/utils/shell'

process FOUNDER_PANEL {
    label 'cohort'
    label 'index'
    container { image('main') }
    conda { condaEnvironment('main') }
    ext sources: { sourceDigest('founders') }

    input:
    path genomes, stageAs: 'founders/*', arity: '2..*'
    path fasta, stageAs: 'genome/*'

    output:
    path 'founder_panel', emit: panel

    script:
    """
    # Sources ${task.ext.sources}
    TMPDIR=. epiclock founders panel founders ${flags(fasta: fasta)} --out founder_panel
    """

    stub:
    """
    mkdir founder_panel
    """
}
