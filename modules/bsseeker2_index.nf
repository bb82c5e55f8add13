include { condaEnvironment ; image } from '../workflows/utils/digests'

process BSSEEKER2_INDEX {
    tag { fragments ? 'MspI fragments' : 'whole genome' }
    label 'aligner'
    container { image('python2') }
    conda { condaEnvironment('python2') }

    input:
    tuple val(fragments), path(fasta, stageAs: 'genome/*')

    output:
    tuple val(fragments), path('index'), emit: index

    script:
    """
    gzip -cdf ${fasta} > genome.fa
    mkdir index
    bs_seeker2-build.py --file genome.fa --db index ${fragments ? '--rrbs' : ''}
    rm genome.fa
    """

    stub:
    """
    mkdir index
    """
}
