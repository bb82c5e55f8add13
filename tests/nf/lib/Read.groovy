import groovy.json.JsonSlurper

// The content of output files.
class Read {
    static String name(path) {
        new File(path).name
    }

    // The one of `paths` that has this file name.
    static String named(List paths, String wanted) {
        def found = paths.flatten().findAll { name(it) == wanted }
        assert found.size() == 1
        found[0]
    }

    // A map for each row of a TSV file.
    static List<Map> table(path) {
        def rows = new File(path).readLines()*.split('\t', -1)*.toList()
        rows.tail().collect { row -> [rows.head(), row].transpose().collectEntries() }
    }

    static Map<String, String> fasta(path) {
        new File(path).text.tokenize('>')*.readLines().collectEntries { [it.head().tokenize()[0], it.tail().join()] }
    }

    static List<Map> fastq(path) {
        output('gzip', '-cd', path).readLines().collate(4).collect { [name: it[0], bases: it[1]] }
    }

    static List<Map> bam(path) {
        output('samtools', 'view', path).readLines()*.split('\t').collect { [name: it[0], flag: it[1] as int, chrom: it[2]] }
    }

    // One of epiclock's Parquet files, as its header and its columns.
    static Map store(path) {
        def program = '''
import json, sys, pyarrow.parquet
store = pyarrow.parquet.ParquetFile(sys.argv[1])
header = json.loads(store.metadata.metadata[b"epiclock"])
print(json.dumps({"header": header, "columns": store.read().to_pydict()}).replace("NaN", "null"))
'''
        new JsonSlurper().parseText(output('python', '-c', program, path))
    }

    // The process of each task that succeeded, without its workflows and tag.
    static List<String> processes(workflow) {
        workflow.trace.succeeded().collect { it.name.tokenize(' ')[0].tokenize(':')[-1] }.sort()
    }

    private static String output(Object... command) {
        def running = command*.toString().execute()
        def text = running.text
        assert running.waitFor() == 0: running.err.text
        text
    }
}
