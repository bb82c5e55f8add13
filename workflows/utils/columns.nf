// Parameters that name a column of the sample sheet, or a value in one.

def columnProblems(cohort, settings) {
    // splitCsv fails on doubled quotes, and quoted cells are not needed here.
    def rows = cohort.getText('UTF-8').readLines().collect { line -> line.split('\t', -1).toList() }
    if (!rows) {
        return []
    }
    def header = rows[0]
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
        if (!(column in header + ['age'])) {
            return ["--${name} names the column '${typed.trim()}', which the sheet lacks."]
        }
        // Only plain text is compared: the table escapes the rest for spreadsheets.
        def absent = value ==~ /\w[\w .-]*/ && !rows.any { row -> row[header.indexOf(column)]?.equalsIgnoreCase(value.trim()) }
        absent ? ["--${name} asks for the ${column} '${value}', which no sample has."] : []
    }
}
