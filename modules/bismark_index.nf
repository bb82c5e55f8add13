include { condaEnvironment ; image } from '../workflows/utils/digests'

process BISMARK_INDEX {
    tag { meta.id }
    label 'aligner'
    label 'index'
    container { image('main') }
    conda { condaEnvironment('main') }

    input:
    tuple val(meta), path(fasta, stageAs: 'genome/*')

    output:
    tuple val(meta), path("bismark_${meta.id}"), emit: index

    script:
    // Two indexers run at once.
    def threads = task.cpus.intdiv(2)
    """
    mkdir bismark_${meta.id}
    gzip -cdf ${fasta} > bismark_${meta.id}/genome.fa
    bismark prepare ${threads > 1 ? "--parallel ${threads}" : ''} bismark_${meta.id}
    """

    stub:
    """
    mkdir bismark_${meta.id}
    """
}
