include { condaEnvironment ; image } from '../workflows/utils/digests'
include { flags } from '../workflows/utils/shell'

process FOUNDER_PANEL {
    label 'cohort'
    label 'index'
    container { image('main') }
    conda { condaEnvironment('main') }

    input:
    path genomes, stageAs: 'founders/*', arity: '2..*'
    path fasta, stageAs: 'genome/*'
    val source_digest

    output:
    path 'founder_panel', emit: panel

    script:
    """
    TMPDIR=. epiclock founders panel founders ${flags(fasta: fasta)} --out founder_panel
    """

    stub:
    """
    mkdir founder_panel
    """
}
