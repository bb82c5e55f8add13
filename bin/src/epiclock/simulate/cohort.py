"""The demonstration cohort: everything that the pipeline takes, and the truth behind it."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from epiclock.io.coverage import write_coverage
from epiclock.io.genome import write_fasta
from epiclock.io.tables import write_table
from epiclock.simulate.annotation import write_conserved, write_genes
from epiclock.simulate.design import experiment_animals, panel_animals, training_animals
from epiclock.simulate.files import write_sheet, write_truth
from epiclock.simulate.genome import Genome, simulate_genome
from epiclock.simulate.methylome import Effects, Landscape, Methylome, Study, named_rng
from epiclock.simulate.molecules import Library
from epiclock.simulate.population import Population, biological_age
from epiclock.simulate.reads import simulate_reads, write_fastq
from epiclock.simulate.strains import simulate_panel

GENOME_LENGTH, CHROMOSOMES, ISLAND_SPACING = 640_000, 8, 13_000
STRAINS, SNPS_A_CHROMOSOME, LOCUS_CHROMOSOME = 44, 250, "chr3"
# A genome this small needs a larger share of ageing fragments than a real one.
EFFECTS = Effects(ageing_share=0.4, age=0.5, tissue=0.25, study=0.1, individual=0.2)
DEPTH, SIZES, READS = 36.0, (30, 230), 14_000

SINGLE, PAIRED = Library(), Library(paired=True)
# The runs of the first FASTQ samples, as library and reads. Later ones are plain RRBS.
FIRST_RUNS = (
    [(SINGLE, READS // 2), (SINGLE, READS // 2)],
    [(PAIRED, READS)],
    [(Library("nugen"), READS)],
    [(Library("rrbs_nondirectional"), READS)],
    [(replace(SINGLE, conversion=0.96), READS)],
    [(SINGLE, 60)],
    [(PAIRED, READS)],
)


def write_cohort(
    folder: Path,
    samples: int = 72,
    fastq_samples: int | None = 15,
    shuffle_ages: bool = False,
    experiments: bool = True,
    strains: bool = True,
    seed: int = 1,
) -> None:
    """`samples` mice to train on, then experiments and strains. None gives all as FASTQ."""
    genome = simulate_genome(GENOME_LENGTH, CHROMOSOMES, seed, ISLAND_SPACING)
    write_fasta(folder / "genome.fa", genome.sequences)
    write_genes(folder / "genes.gtf", genome, named_rng(seed, "genes"))
    write_conserved(folder / "conserved.bed", genome, named_rng(seed, "conserved"))
    rng = named_rng(seed, "animals")
    parts = [training_animals(rng, samples)]
    parts += [experiment_animals()] if experiments else []
    parts += [_write_panel(folder, genome, seed)] if strains else []
    animals = pd.concat(parts, ignore_index=True).fillna("")
    animals["biological_age"] = biological_age(rng, animals["age_months"] * animals["effect"])
    population = Population(
        animals,
        Methylome(Landscape.of_genome(genome), seed, EFFECTS),
        {name: Study(name, DEPTH, SIZES) for name in animals["study"]},
    )
    write_truth(folder, population)
    files = _write_samples(folder, genome, population, fastq_samples)
    if shuffle_ages:
        animals = animals.assign(age_months=rng.permutation(animals["age_months"]))
    write_sheet(folder, animals.merge(files, on="sample"))


def _write_panel(folder: Path, genome: Genome, seed: int) -> pd.DataFrame:
    lengths = {name: len(sequence) for name, sequence in genome.sequences.items()}
    panel = simulate_panel(named_rng(seed, "panel"), lengths, STRAINS, SNPS_A_CHROMOSOME)
    locus = panel.balanced_snp(LOCUS_CHROMOSOME)
    panel.write(folder / "genotypes")
    write_table(folder / "truth" / "locus.tsv", panel.snps.iloc[[locus]])
    return panel_animals(panel, locus)


def _write_samples(
    folder: Path, genome: Genome, population: Population, fastq_samples: int | None
) -> pd.DataFrame:
    """Reads for the first samples and coverage files for the rest, as the sheet's file columns."""
    rows = []
    for row, sample in enumerate(population.animals["sample"]):
        if fastq_samples is not None and row >= fastq_samples:
            calls = f"calls/{sample}.cov.gz"
            write_coverage(folder / calls, population.counts_of(row))
            rows.append({"sample": sample, "library": "rrbs", "calls": calls})
            continue
        levels = population.methylome.landscape.by_chromosome(population.levels(row))
        rng = named_rng(population.methylome.seed, "fastq", sample)
        runs = FIRST_RUNS[row] if row < len(FIRST_RUNS) else [(SINGLE, READS)]
        for run, (library, count) in enumerate(runs, start=1):
            mates = {
                f"fastq_{mate}": f"reads/{sample}_run{run}_R{mate}.fastq.gz"
                for mate in range(1, 2 + library.paired)
            }
            reads = simulate_reads(genome.sequences, levels, count, library, rng)
            write_fastq([folder / path for path in mates.values()], reads)
            rows.append({"sample": sample, "library": library.kind, **mates})
    return pd.DataFrame(rows)
