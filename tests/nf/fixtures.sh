#!/usr/bin/env bash
# Simulate the inputs of the nf-test tests into .nf-test/fixtures, so that no test needs another's process.
set -euo pipefail
tests=$(cd "$(dirname "$0")/.." && pwd)
fixtures=$(dirname "$tests")/.nf-test/fixtures

reads() {
    PYTHONPATH=$tests python "$tests/nf/libraries.py"
    mkdir bismark
    cp genome.fa bismark
    bismark prepare bismark
    bismark align --genome bismark --basename mouse.1.part1 single_1.fq.gz
    epiclock index genome.fa --out cutsite
    if command -v bs_seeker2-build.py; then
        mkdir bsseeker2
        bs_seeker2-build.py --file genome.fa --db bsseeker2
    fi
    printf '%s\n' sample,fastq_1,library,strain inbred,single_1.fq.gz,rrbs, outbred,sheared_1.fq.gz,wgbs,DO >samplesheet.csv
}

founders() {
    epiclock founders prepare ../reads/founders.vcf --fasta ../reads/genome.fa --founders C57BL_6J,CAST_EiJ --out .
    mkdir genomes
    for name in C57BL_6J CAST_EiJ; do
        g2gtools vcf2vci -p 1 -i $name.vcf.gz -f genome.fa -s $name -o genomes/$name.vci
        g2gtools patch -p 1 -i genome.fa -c genomes/$name.vci.gz -o $name.snps.fa
        g2gtools transform -p 1 -i $name.snps.fa -c genomes/$name.vci.gz -o genomes/$name.fa
        mkdir $name
        cp genomes/$name.fa $name
        bismark prepare $name
        bismark align --genome $name --ambig_bam --basename mouse.1.part1.$name ../reads/cast_1.fq.gz
    done
    epiclock founders panel genomes --fasta genome.fa --out panel
}

cohort() {
    epiclock simulate cohort --samples 30 --fastq-samples 0 --out .
    epiclock check samplesheet.csv --plan plan.json
    epiclock counts samplesheet.csv --genome simulated --out counts
    epiclock qc cohort.tsv --genome simulated --out qc
    epiclock matrix cohort.tsv --genome simulated --min-cpgs 1000 --out matrix
    local train=(epiclock train matrix --samples cohort.tsv --model ridge --cv kfold --folds 3 --inner-folds 3)
    "${train[@]}" --part 1/1 --out part_1
    "${train[@]}" --gather part_1 --out clocks
    epiclock phenotypes clocks/predictions.tsv --samples cohort.tsv --genotypes genotypes --out phenotypes
    epiclock gwas --phenotypes phenotypes/phenotypes.tsv --genotypes genotypes --genome simulated --permutations 100 --out gwas
}

pan() {
    epiclock simulate pan --humans 0 --mice 24 --restricted 0 --genes 100 --fastq-samples 0 --out .
    # One mark and methylation are enough.
    sed -i -n '1p;/H3K27ac\|DNAm/p' samplesheet.csv
    epiclock check samplesheet.csv --workflow pan --plan plan.json
    sed -n '1p;/DNAm/p' samplesheet.csv >methylomes.csv
    sed -n '1p;/H3K27ac/p' samplesheet.csv >marks.csv
    epiclock counts methylomes.csv --genome simulated --out counts
    for batch in marks methylomes; do
        epiclock pan signal $batch.csv --gtf mouse.gtf --genome simulated --out $batch.parquet
    done
    epiclock pan join marks.parquet methylomes.parquet --out genes.parquet
    local train=(epiclock pan train genes.parquet --samples cohort.tsv --cv kfold --folds 2 --min-tissue-profiles 0)
    "${train[@]}" --part 1/1 --out part_1
    "${train[@]}" --gather part_1 --out clocks
}

rm -rf "$fixtures"
for set in reads founders cohort pan; do
    mkdir -p "$fixtures/$set"
    echo "Building the $set fixtures; see $fixtures/$set.log"
    cd "$fixtures/$set"
    $set >"../$set.log" 2>&1
done
