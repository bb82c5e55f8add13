include { condaEnvironment ; image } from '../workflows/utils/digests'
include { flags ; quote } from '../workflows/utils/shell'

// Chooses the founders that the sheet's strains need, and filters the variants of each.
process FOUNDER_VARIANTS {
    label 'sample'
    container { image('main') }
    conda { condaEnvironment('main') }

    input:
    val strains
    path sources, stageAs: 'sources/?/*', arity: '1..*'
    path fasta, stageAs: 'genome/*'
    val options
    val source_digest

    output:
    path 'prepared/founders.json', emit: plan
    tuple path('prepared/*.vcf.gz', arity: '0..*'), path('prepared/*.tbi', arity: '0..*'), path('prepared/genome.fa'), optional: true, emit: variants

    script:
    """
    printf '%s\\n' ${strains.collect { strain -> quote(strain) }.join(' ')} > strains.txt
    TMPDIR=. epiclock founders prepare ${sources} ${flags(fasta: fasta)} ${options} \\
        --strains strains.txt --out prepared
    """

    stub:
    """
    mkdir prepared
    echo '{"sets": {"DO": ["A_J"]}, "ready": {}}' > prepared/founders.json
    touch prepared/A_J.vcf.gz prepared/A_J.vcf.gz.tbi prepared/genome.fa
    """
}
