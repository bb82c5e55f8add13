// Keeping one run's results apart from another's in the same --outdir.

// Applying clocks writes clocks/ anew, which would lose those that were trained there.
def outdirProblems(settings) {
    def trained = file(settings.outdir.toString()).resolve('clocks/summary.tsv')
    return settings.clocks && settings.workflow == 'cpg' && trained.exists()
        ? ["--outdir ${settings.outdir} holds trained clocks, which this run would replace. Choose another folder."]
        : []
}

// Moves to earlier/ the results that this run did not write, so that none is taken for its own.
def setAsideEarlier(outdir, written) {
    def results = file(outdir.toString())
    def gwas = results.resolve('gwas')
    def candidates = ['matrix', 'clocks', 'acceleration'] + (gwas.exists() ? gwas.listFiles().collect { entry -> 'gwas/' + entry.name } : [])
    def stale = (candidates - written).findAll { name -> results.resolve(name).exists() }
    def folder = results.resolve('earlier/' + workflow.runName)
    stale.each { name ->
        folder.resolve(name).parent.mkdirs()
        results.resolve(name).moveTo(folder.resolve(name))
    }
    if (stale) {
        log.warn("${stale.join(', ')} came from an earlier run, and moved to ${folder.toUriString()}")
    }
}
