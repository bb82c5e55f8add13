"""The cut-site aligner on eight founders in one pass: a million reads of a simulated mosaic.

python benchmarks/cutsite_founders.py FOLDER

The founders are variants of the 100 Mb genome of cutsite_speed.py. Bismark would take the time
that it takes there once for each founder.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from aligners import FASTQ, PLACEMENTS, build_founders, median_cost, placements, trim, write_animal
from cutsite_speed import BASES, CHROMOSOMES
from epiclock.io.genome import write_fasta
from epiclock.io.sites import POSITION_BITS, POSITION_MASK
from epiclock.reads.founders.panel import CONTIG_SEPARATOR, Panel, read_panel
from epiclock.reads.founders.sets import OUTBRED_FOUNDERS
from epiclock.simulate.founders import simulate_founders
from epiclock.simulate.genome import simulate_genome
from measure import measure, print_table

READS = 1_000_000


def simulate(folder: Path) -> None:
    reference, rng = simulate_genome(BASES, CHROMOSOMES).sequences, np.random.default_rng(1)
    write_fasta(folder / "genome.fa", reference)
    founders = simulate_founders(reference, OUTBRED_FOUNDERS, cpg_loss=0.05)
    founders.write_vcf(folder / "founders.vcf")
    haplotypes = [founders.haplotype(founders.mosaic(rng)) for _ in range(2)]
    write_animal(folder, reference, haplotypes, READS)


def on_reference(found: pd.DataFrame, panel: Panel) -> pd.DataFrame:
    parts = []
    for contig, own in found.groupby("chrom"):
        name, chrom = contig.split(CONTIG_SEPARATOR)
        keys = (list(panel.lengths).index(chrom) << POSITION_BITS) + own["first"].to_numpy()
        lifted, _ = panel.founders[panel.names.index(name)].liftover.lift(keys)
        parts.append(own.assign(chrom=chrom, first=lifted & POSITION_MASK))
    return pd.concat(parts)


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "origin.parquet").exists():
        simulate(folder)
    trim(folder, "raw.fq.gz")
    build_founders(folder)
    fasta, panel = ("--fasta", "genome.fa"), ("--panel", "panel")
    align = "epiclock", "align", FASTQ, *fasta, "--index", "index", "--out", "cutsite.bam"
    call = "epiclock", "call", "cutsite.bam", *fasta, *panel, "--library", "rrbs"
    costs = {
        "index": measure("epiclock", "index", "genome.fa", *panel, "--out", "index", cwd=folder),
        "align": median_cost(folder, *align),
        "call": median_cost(folder, *call, "--out", "counts.parquet"),
    }
    rows = [[step, cost.cpu_seconds, cost.peak_gb] for step, cost in costs.items()]
    print_table(["Step", "CPU s", "GB"], rows)
    founders = read_panel(folder / "panel")
    print_table(
        PLACEMENTS, [placements(folder, "cutsite.bam", lambda f: on_reference(f, founders))]
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
