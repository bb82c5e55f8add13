include { condaEnvironment ; image ; sourceDigest } from '../workflows/utils/digests'
include { flags ; quote } from '../workflows/utils/shell'

process FETCH_CLOCK {
    tag { name }
    label 'light'
    container { image('main') }
    conda { condaEnvironment('main') }
    ext sources: { sourceDigest('clocks') }

    input:
    val name

    output:
    path '*.clock', emit: clock

    script:
    """
    # Sources ${task.ext.sources}
    epiclock clocks ${flags(fetch: name, out: name + '.clock')}
    """

    stub:
    """
    touch ${quote(name)}.clock
    """
}
