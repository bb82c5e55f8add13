"""Write a genome, its founders' VCF, and error-free reads in which every CpG is methylated."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from epiclock.simulate.founders import simulate_animal
from epiclock.simulate.reads import write_fastq
from founders.strains import EXACT, simulate_strains

READS = 400

founders = simulate_strains(Path())
reference, cast = founders.haplotype(0), founders.haplotype(1)
libraries = {
    "single": (reference, EXACT),
    "paired": (reference, replace(EXACT, paired=True)),
    "adapters": (reference, replace(EXACT, paired=True, sizes=(30, 45))),
    "sheared": (reference, replace(EXACT, kind="wgbs")),
    "cast": (cast, EXACT),
}
for name, (haplotype, library) in libraries.items():
    fastqs = [Path(f"{name}_{mate}.fq.gz") for mate in range(1, 2 + library.paired)]
    write_fastq(fastqs, simulate_animal([haplotype], np.array([1.0]), READS, library))
