include { condaEnvironment ; image } from '../workflows/utils/digests'
include { flags } from '../workflows/utils/shell'

// Problems go into a list, as the sheet's do.
process CHECK_FILES {
    tag { parameter }
    label 'light'
    container { image('main') }
    conda { condaEnvironment('main') }

    input:
    tuple val(parameter), path(files, stageAs: 'given/*', arity: '1..*'), val(genome)
    val source_digest

    output:
    path 'problems.json', emit: problems

    script:
    // PLINK's .bim and .fam are staged, but only the .bed is named.
    def named = files.findAll { path -> !(path.name ==~ /.*\.(bim|fam)/) }
    """
    epiclock check-files ${flags([(parameter): named, genome: genome])} --out problems.json
    """

    stub:
    """
    echo '[]' > problems.json
    """
}
