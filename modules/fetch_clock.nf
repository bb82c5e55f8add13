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
    # A container may have no home folder for the download to be kept in.
    [[ -w \${HOME:-} ]] || export XDG_CACHE_HOME=.
    epiclock clocks ${flags(fetch: name, out: name + '.clock')}
    """

    stub:
    """
    touch ${quote(name)}.clock
    """
}
