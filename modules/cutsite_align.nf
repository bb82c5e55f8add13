include { condaEnvironment ; image } from '../workflows/utils/digests'
include { flags } from '../workflows/utils/shell'

// Writes no BAM if the reads do not start at cut sites.
process CUTSITE_ALIGN {
    tag { meta.piece }
    label 'sample'
    label 'alignment'
    container { image('main') }
    conda { condaEnvironment('main') }

    input:
    tuple val(meta), path(reads, arity: '1..2'), path(index, stageAs: 'index')
    path fasta, stageAs: 'genome/*'
    val options
    val source_digest

    output:
    tuple val(meta), path('*.bam', arity: '0..*'), emit: bam
    tuple val(meta), path('*.unplaced_?.fq.gz'), optional: true, emit: unplaced
    path '*.json', optional: true, emit: logs
    tuple val('cut-site aligner'), val("${workflow.manifest.version}"), topic: versions

    script:
    """
    TMPDIR=. epiclock align ${reads} ${flags(fasta: fasta, founders: meta.founders.join(','))} ${options} \\
        --index index --allow-unanchored --threads ${task.cpus} --out ${meta.piece}.bam
    """

    stub:
    """
    touch ${meta.piece}.bam ${meta.piece}.align.json
    """
}
