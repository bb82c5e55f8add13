"""The cut-site aligner in the pipeline.

python benchmarks/cutsite_pipeline.py steps FOLDER   CPU time of each step from raw FASTQ to counts,
                                                     in the folder of cutsite_speed.py
python benchmarks/cutsite_pipeline.py ages FOLDER    how far the demo's ages move from Bismark's
"""

import sys
from pathlib import Path

import pandas as pd

from measure import measure, print_table

PIPELINE = "nextflow", "run", Path(__file__).resolve().parents[1], "--max_cpus", 1
STEPS = "TRIM_GALORE", "SPLIT_READS", "CUTSITE_ALIGN", "CALL", "SUM_COUNTS"


def steps(folder: Path) -> None:
    (folder / "sheet.csv").write_text("sample,fastq_1\nmouse,raw.fq.gz\n")
    (folder / "raw.config").write_text("trace.raw = true\n")
    inputs = "--input", "sheet.csv", "--fasta", "genome.fa", "--cutsite_index", "index"
    measure(*PIPELINE, "-c", "raw.config", *inputs, "--aligner", "cutsite", cwd=folder)
    trace = pd.read_csv(folder / "results/pipeline_info/trace.tsv", sep="\t")
    seconds = trace["realtime"] / 1000 * trace["%cpu"] / 100
    rows = [[step, seconds[trace["name"].str.contains(rf":{step} ")].sum()] for step in STEPS]
    print_table(["Step", "CPU s"], rows)


def ages(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    predicted = []
    for aligner in ("bismark", "cutsite"):
        options = "-profile", "test", "-resume", "--cv", "kfold", "--aligner", aligner
        measure(*PIPELINE, *options, "--outdir", aligner, cwd=folder)
        table = pd.read_csv(folder / aligner / "clocks/predictions.tsv", sep="\t")
        predicted.append(table.set_index(["clock", "scheme", "sample"])["predicted_age"])
    moved = (predicted[1] - predicted[0]).abs().groupby("clock").agg(["median", "max"])
    print_table(["Clock", "Median change, months", "Largest"], moved.itertuples())


if __name__ == "__main__":
    {"steps": steps, "ages": ages}[sys.argv[1]](Path(sys.argv[2]).resolve())
