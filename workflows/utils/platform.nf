// What the chosen container engine and executor need, checked before the first task.

include { image } from './digests'

def platformProblems(settings) {
    if ('awsbatch' in workflow.profile.tokenize(',')) {
        return batchProblems(settings)
    }
    def engine = workflow.containerEngine
    if (!engine || settings.container_registry != 'localhost') {
        return []
    }
    def needed = ['main'] + (settings.aligner == 'bsseeker2' || settings.founder_vcf ? ['python2'] : [])
    return needed
        .findAll { name -> !isBuilt("localhost/${image(name)}".toString(), engine, settings) }
        .collect { name ->
            "The image ${image(name)} is not on this machine. Run `make images IMAGES=${name}` in ${projectDir}, or name a registry that holds it with --container_registry."
        }
}

def isBuilt(name, engine, settings) {
    if (engine in ['apptainer', 'singularity']) {
        def folder = file(settings.image_dir ?: "${projectDir}/.tools/images")
        return folder.resolve(name.replaceAll('[/:]', '-') + '.img').exists()
    }
    return ['sh', '-c', '"$0" image inspect "$1" >/dev/null 2>&1', engine, name].execute().waitFor() == 0
}

def batchProblems(settings) {
    def needs = [
        '--queue is missing. Name the AWS Batch job queue.': settings.queue,
        'AWS Batch needs a work folder on S3. Add -work-dir s3://BUCKET/work.': workflow.workDir.scheme == 's3',
        'AWS Batch pulls its images. Run `make images REGISTRY=YOURS`, and name that registry with --container_registry.': settings.container_registry != 'localhost',
    ]
    return needs.findAll { _problem, met -> !met }.keySet().toList()
}
