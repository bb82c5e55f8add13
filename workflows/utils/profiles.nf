// Laying out a task's peak files as the cohort's sheet names them.

// Shell lines that put the file staged as given/file<N> into peaks/<the Nth ID>/.
def linkPeaks(ids) {
    def folders = ids.toUnique().collect { id -> "peaks/${id}" }.collate(500).collect { some -> "mkdir -p ${some.join(' ')}" }
    def links = ids.withIndex().collect { id, index -> "ln -s ../../given/file${index + 1} peaks/${id}/" }
    return (folders + links).join('\n    ')
}
