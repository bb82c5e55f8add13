"""A methylome to gene signal, reading included, against pybedtools.

    python benchmarks/pan_signal.py FOLDER [CPGS] [PEER_CPGS]

The peers read only the first PEER_CPGS rows, and their times are scaled up to the whole file.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from epiclock.io.counts import UNKNOWN, Counts
from epiclock.io.coverage import write_coverage
from epiclock.io.gene_matrix import read_gene_matrix
from measure import measure, print_table

GENES, CHROMOSOMES, LENGTH = 17_602, 22, 130_000_000
FAST = {"method": "gzip", "compresslevel": 1}
# As one would write it: pandas makes BED of the calls, and the genes are intersected with them.
USUAL = """
import sys, pandas, pybedtools
calls = pandas.read_csv(sys.argv[1], sep="\\t", header=None)
calls[3] = calls[4] / (calls[4] + calls[5])
cpgs = pybedtools.BedTool.from_dataframe(calls[[0, 1, 2, 3]])
table = pybedtools.BedTool(sys.argv[2]).intersect(cpgs, wa=True, wb=True).to_dataframe(
    disable_auto_names=True, header=None
)
table[7].groupby(table[3]).mean().to_pickle(sys.argv[3])
pybedtools.cleanup()
"""
# The quickest that we found: bedtools streams ready-made BED past the genes.
STREAMING = """
import sys, pybedtools
cpgs, genes = (pybedtools.BedTool(path) for path in sys.argv[1:3])
table = cpgs.intersect(genes, wa=True, wb=True).to_dataframe(
    disable_auto_names=True, header=None, usecols=[4, 5, 9]
)
(table[4] / (table[4] + table[5])).groupby(table[9]).mean().to_pickle(sys.argv[3])
pybedtools.cleanup()
"""


def simulate(folder, cpgs, peer_cpgs):
    random = np.random.default_rng(1)
    names = [f"chr{number}" for number in range(1, CHROMOSOMES + 1)]
    starts = random.integers(0, LENGTH, GENES)
    genes = pd.DataFrame({"chrom": random.choice(names, GENES), "start": starts})
    genes["end"] = starts + random.lognormal(10.3, 1.3, GENES).astype(int) + 200
    genes["id"] = [f"G{number:05}" for number in range(GENES)]
    genes.to_csv(folder / "genes.bed", sep="\t", header=False, index=False)
    (folder / "genes.gtf").write_text(
        "".join(
            f'{chrom}\ts\tgene\t{start + 1}\t{end}\t.\t+\t.\tgene_id "{name}";\n'
            for chrom, start, end, name in genes.to_numpy()
        )
    )
    each = cpgs // CHROMOSOMES
    positions = random.integers(2, 2 * LENGTH // each, (CHROMOSOMES, each)).cumsum(axis=1).ravel()
    total = random.integers(1, 60, len(positions), dtype=np.uint8)
    methylated = (total * random.random(len(total), np.float32)).round().astype(np.uint8)
    codes, strand = np.repeat(np.arange(CHROMOSOMES), each), np.full(len(total), UNKNOWN, np.int8)
    counts = Counts.from_rows(names, codes, positions, strand, methylated, total, "hg38")
    write_coverage(folder / "methylome.cov.gz", counts)
    (folder / "sheet.csv").write_text("sample,calls\nmethylome,methylome.cov.gz\n")
    # The peer is handed proper BED, so that it need not convert the coordinates.
    first = pd.read_csv(folder / "methylome.cov.gz", sep="\t", header=None, nrows=peer_cpgs)
    first[1] -= 1
    first.to_csv(folder / "first.bed.gz", sep="\t", header=False, index=False, compression=FAST)


def main(folder, cpgs=28_000_000, peer_cpgs=3_000_000):
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "first.bed.gz").exists():
        simulate(folder, cpgs, peer_cpgs)
    options = "--gtf", "genes.gtf", "--genome", "hg38", "--out", "genes.parquet"
    ours = measure("epiclock", "pan", "signal", "sheet.csv", *options, cwd=folder)
    start_up = measure(sys.executable, "-c", "import pybedtools, pandas").cpu_seconds
    rows = [("epiclock", cpgs, ours.cpu_seconds, ours.peak_gb, ours.cpu_seconds, 1.0)]
    for name, script in {"pybedtools": USUAL, "pybedtools, streaming": STREAMING}.items():
        files = "first.bed.gz", "genes.bed", "peer.pkl"
        peer = measure(sys.executable, "-c", script, *files, cwd=folder)
        whole = start_up + (peer.cpu_seconds - start_up) * cpgs / peer_cpgs
        rows.append((name, peer_cpgs, peer.cpu_seconds, peer.peak_gb, whole, whole / rows[0][2]))
    print_table(["Tool", "CpGs", "CPU s", "Peak GB", "CPU s for all", "Ratio"], rows)
    matrix = read_gene_matrix(folder / "genes.parquet", np.float64)
    values = pd.Series(matrix.values[0], matrix.annotation.genes["gene_id"])
    whole_chromosomes = [f"chr{n + 1}" for n in range(peer_cpgs // (cpgs // CHROMOSOMES))]
    covered = matrix.annotation.genes["human_chrom"].isin(whole_chromosomes).to_numpy()
    gap = (values[covered] - pd.read_pickle(folder / "peer.pkl")).abs()
    print(f"\n{gap.count()} genes agree to {gap.max():.1e}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
