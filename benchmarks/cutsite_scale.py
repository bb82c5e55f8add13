"""Time and memory of the cut-site aligner on a simulated genome as large as the mouse's.

python benchmarks/cutsite_scale.py FOLDER
"""

import sys
from pathlib import Path

from aligners import FASTQ, LIBRARY, PLACEMENTS, once, placements, trim, write_reads
from epiclock.io.genome import write_fasta
from epiclock.simulate.genome import simulate_genome
from epiclock.simulate.reads import simulate_reads
from measure import measure, print_table

BASES, CHROMOSOMES, READS = 2_700_000_000, 20, 1_000_000


def simulate(folder: Path) -> None:
    reference = simulate_genome(BASES, CHROMOSOMES).sequences
    write_fasta(folder / "genome.fa", reference)
    parts = [
        simulate_reads({name: sequence}, 0.5, READS // CHROMOSOMES, LIBRARY, seed)
        for seed, (name, sequence) in enumerate(reference.items())
    ]
    write_reads(folder, reference, *parts)


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "origin.parquet").exists():
        simulate(folder)
    trim(folder, "raw.fq.gz")
    costs = {
        "index": once(folder / "index.json", "epiclock", "index", "genome.fa", "--out", "index")
    }
    align = "epiclock", "align", FASTQ, "--fasta", "genome.fa", "--index", "index"
    costs["align"] = measure(*align, "--out", "cutsite.bam", cwd=folder)
    rows = [[step, cost.cpu_seconds, cost.peak_gb] for step, cost in costs.items()]
    print_table(["Step", "CPU s", "GB"], rows)
    size = sum(path.stat().st_size for path in (folder / "index").iterdir())
    print(f"The index, all of which a long run may map: {size / 1e9:.2f} GB")
    print_table(PLACEMENTS, [placements(folder, "cutsite.bam")])


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
