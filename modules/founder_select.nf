include { condaEnvironment ; image } from '../workflows/utils/digests'

process FOUNDER_SELECT {
    tag { meta.piece }
    label 'sample'
    label 'alignment'
    container { image('main') }
    conda { condaEnvironment('main') }

    input:
    tuple val(meta), path(bams, stageAs: 'in/*', arity: '1..*'), path(reads, arity: '1..2')
    path panel
    val source_digest

    output:
    tuple val(meta), path('*.bam', arity: '1'), emit: bam
    path '*.json', emit: logs

    script:
    """
    epiclock founders select ${bams} --fastq ${reads[0]} --panel ${panel} --out ${meta.piece}.bam
    """

    stub:
    """
    touch ${meta.piece}.bam ${meta.piece}.align.json
    """
}
