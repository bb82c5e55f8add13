include { condaEnvironment ; image } from '../workflows/utils/digests'
include { flags ; quote } from '../workflows/utils/shell'

process FETCH_CLOCK {
    tag { name }
    label 'light'
    container { image('main') }
    conda { condaEnvironment('main') }

    input:
    val name
    val source_digest

    output:
    path '*.clock', emit: clock

    script:
    """
    # A container may have no home folder for the download to be kept in.
    [[ -w \${HOME:-} ]] || export XDG_CACHE_HOME=.
    epiclock clocks ${flags(fetch: name, out: name + '.clock')}
    """

    stub:
    """
    touch ${quote(name)}.clock
    """
}
