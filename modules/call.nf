include { condaEnvironment ; image } from '../workflows/utils/digests'
include { flags } from '../workflows/utils/shell'

process CALL {
    tag { meta.run }
    label 'sample'
    container { image('main') }
    conda { condaEnvironment('main') }

    input:
    tuple val(meta), path(bams, stageAs: 'in/?/*', arity: '1..*'), path(panel)
    path fasta, stageAs: 'genome/*'
    val options
    val source_digest

    output:
    tuple val(meta), path('*.parquet', arity: '1'), emit: counts

    script:
    """
    TMPDIR=. epiclock call ${bams} ${flags(fasta: fasta, library: meta.library, umi: meta.umi, panel: panel)} ${options} \\
        --threads ${task.cpus} --out ${meta.run}.parquet
    """

    stub:
    """
    touch ${meta.run}.parquet
    """
}
