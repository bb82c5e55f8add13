"""BAM to counts: `epiclock call` beside Bismark's extractor with its coverage step.

Usage: python benchmarks/call.py FOLDER [single|paired]
Reads are simulated, then trimmed and aligned by the real tools. FOLDER keeps them for a rerun.
"""

import subprocess
import sys
from pathlib import Path

import pandas as pd
import pysam

from epiclock.io.genome import write_fasta
from epiclock.simulate.genome import simulate_genome
from epiclock.simulate.molecules import Library
from epiclock.simulate.reads import simulate_reads, write_fastq
from measure import measure, print_table

GENOME_LENGTH = 10_000_000
READS = {"single": 1_000_000, "paired": 25_000}
# Alignment takes far longer than what is measured, so pairs are repeated under new names.
COPIES = {"single": 1, "paired": 20}
FASTEST_EXTRACTOR = "bismark extract --bedGraph --comprehensive --merge_non_CpG --mbias_off --quiet"


def run(folder, command):
    subprocess.run(command, shell=True, cwd=folder, check=True, capture_output=True)


def align(folder, layout):
    sequences = simulate_genome(GENOME_LENGTH, seed=11).sequences
    if not (folder / "genome/Bisulfite_Genome").exists():
        write_fasta(folder / "genome/genome.fa", sequences)
        run(folder, "bismark prepare genome")
    paired = layout == "paired"
    reads = simulate_reads(sequences, 0.4, READS[layout], Library(paired=paired), seed=11)
    write_fastq([folder / "1.fq", folder / "2.fq"][: 1 + paired], reads)
    raw = "--paired 1.fq 2.fq" if paired else "1.fq"
    trimmed = "-1 1_val_1.fq -2 2_val_2.fq" if paired else "1_trimmed.fq"
    run(folder, f"trim_galore --rrbs --no_poly_g {raw}")
    run(folder, f"bismark align --genome genome -B new {trimmed} && rm *.fq")
    (aligned,) = folder.glob("new*.bam")
    repeat(aligned, folder / f"{layout}.bam", COPIES[layout])
    aligned.unlink()


def repeat(source, target, copies):
    with pysam.AlignmentFile(source) as bam, pysam.AlignmentFile(target, "wb", template=bam) as out:
        for copy in range(copies):
            bam.reset()
            for read in bam:
                read.query_name += f".{copy}"
                out.write(read)


def rows_differing(one, other):
    tables = [pd.read_table(path, header=None, index_col=[0, 1])[[4, 5]] for path in (one, other)]
    difference = tables[0].sub(tables[1], fill_value=0)
    return f"{difference.any(axis=1).sum():,} of {len(difference):,}"


def compare(folder, layout):
    bam = f"{layout}.bam"
    if not (folder / bam).exists():
        align(folder, layout)

    def call(source, *options):
        arguments = ("--fasta", "genome/genome.fa", "--out", "ours.cov.gz", *options)
        costs = [measure("epiclock", "call", source, *arguments, cwd=folder) for _ in range(2)]
        return min(costs, key=lambda cost: cost.cpu_seconds)

    peer = measure(*FASTEST_EXTRACTOR.split(), "-o", "peer", bam, cwd=folder)
    records = int(measure("samtools", "view", "-c", bam, cwd=folder).output)
    yield f"{layout}, {records:,} records", "Bismark", peer.cpu_seconds, peer.peak_gb, "", ""
    cases = {"epiclock": (bam,), "epiclock, deduplicating": (bam, "--library", "wgbs")}
    cases["epiclock, end repair counted"] = (bam, "--library", "targeted")
    if layout == "paired":
        run(folder, f"samtools sort -l 1 -o position.bam {bam}")
        run(folder, f"samtools sort -l 1 -t XR -o apart.bam {bam}")
        cases["epiclock, sorted by position"] = ("position.bam",)
        cases["epiclock, mates half a file apart"] = ("apart.bam",)
    for name, arguments in cases.items():
        ours = call(*arguments)
        theirs = folder / f"peer/{layout}.bismark.cov.gz"
        differing = "" if "wgbs" in arguments else rows_differing(folder / "ours.cov.gz", theirs)
        yield (
            "",
            name,
            ours.cpu_seconds,
            ours.peak_gb,
            peer.cpu_seconds / ours.cpu_seconds,
            differing,
        )
    run(folder, "rm -r peer")


if __name__ == "__main__":
    header = ["Input", "Program", "CPU s", "Peak GB", "Speed-up", "Cytosines that differ"]
    layouts = sys.argv[2:] or READS
    print_table(header, (row for layout in layouts for row in compare(Path(sys.argv[1]), layout)))
