// Building command lines in which users' text stays text.

def quote(text) {
    return "'" + text.toString().replace("'", "'\\''") + "'"
}

// Nextflow 26 leaves `--flag false` as the text 'false', which Groovy takes for true.
def enabled(value) {
    return value != null && value.toString().toBoolean()
}

def commaList(value) {
    return value ? value.toString().tokenize(',').collect { item -> item.trim() } : []
}

// [min_cpgs: 5, loco: true, gtf: file] as `--min-cpgs '5' --loco --gtf 'file'`.
// A list repeats its option. Null, false and an absent file ([]) are left out.
def flags(options) {
    return options
        .collectMany { name, value ->
            def option = '--' + name.replace('_', '-')
            if (value instanceof Boolean) {
                return value ? [option] : []
            }
            def values = value instanceof Collection ? value : [value]
            return values
                .findAll { item -> item != null && item.toString() != '' }
                .collect { item -> "${option} ${quote(item)}" }
        }
        .join(' ')
}
