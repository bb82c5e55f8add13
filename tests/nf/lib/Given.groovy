// The inputs of tests. Apart from `path`, these give Nextflow source text for a `when` block.
class Given {
    // A file that fixtures.sh wrote.
    static String path(String name) {
        new File('.nf-test/fixtures', name).absolutePath
    }

    static String file(String name) {
        "file(${path(name).inspect()}, checkIfExists: true)"
    }

    static String files(String glob) {
        "files(${path(glob).inspect()}, checkIfExists: true).toSorted()"
    }

    static String meta(Map changes = [:]) {
        def run = [id: 'mouse', run: 'mouse.1', kind: 'fastq', library: 'rrbs', format: '', umi: '', strain: '', single_end: true]
        (run + changes).inspect()
    }

    // The meta of a run's first piece.
    static String piece(Map changes = [:]) {
        meta([piece: "${changes.run ?: 'mouse.1'}.part1".toString(), founders: []] + changes)
    }

    // What INPUTS emits as `files`. Any parameter that is not named has no file.
    static String named(Map sources) {
        def entries = sources.collect { name, source -> "${name}: ${source}" }.join(', ')
        "channel.value(params.collectEntries { name, _value -> [name, []] } + [genome: 'simulated', published_clocks: [], ${entries}])"
    }

    static String settings(Map changes = [:]) {
        "params.findAll { name, _value -> name != 'nf_test_output' } + ${changes.inspect()}"
    }
}
