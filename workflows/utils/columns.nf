// Parameters that name a column of the sample sheet, or a value in one.

def columnProblems(cohort, settings) {
    def rows = cohort.size() ? cohort.splitCsv(sep: '\t', header: true, quote: '"', charset: 'UTF-8') : []
    if (!rows) {
        return []
    }
    // [parameter, column, value or null]
    def covariates = (settings.covariates?.toString()?.tokenize(',') ?: []).collect { column -> ['covariates', column, null] }
    def selections = ['reference', 'calibrate']
        .findAll { name -> settings[name]?.toString()?.contains('=') }
        .collect { name -> [name] + settings[name].toString().split('=', 2).toList() }
    def panels = ['study', 'tissue']
        .findAll { column -> settings['gwas_' + column] }
        .collect { column -> ['gwas_' + column, column, settings['gwas_' + column].toString()] }
    return (covariates + selections + panels).collectMany { name, typed, value ->
        def column = typed.toLowerCase().replaceAll(/(?U)[\W_]+/, '_').replaceAll(/^_|_\z/, '')
        if (!(column in rows[0].keySet() + ['age'])) {
            return ["--${name} names the column '${typed.trim()}', which the sheet lacks."]
        }
        // Only plain text is compared: the table escapes the rest for spreadsheets.
        def absent = value ==~ /\w[\w .-]*/ && !rows.any { row -> row[column]?.equalsIgnoreCase(value.trim()) }
        absent ? ["--${name} asks for the ${column} '${value}', which no sample has."] : []
    }
}
