"""The simulator at the mouse paper's size, and the report on small and large cohorts."""

import tempfile
from pathlib import Path

from measure import measure, print_table

SIMULATIONS = (
    "cohort",
    "matrix --samples 893 --sites 193651",
    "counts --samples 1 --sites 2000000 --pooled",
    "reads --count 1000000",
)


def rows(folder):
    for number, options in enumerate(SIMULATIONS):
        cost = measure("epiclock", "simulate", *options.split(), "--out", folder / f"run{number}")
        yield f"`simulate {options}`", cost.cpu_seconds, cost.peak_gb
    for samples in (12, 1200):
        results = folder / f"results{samples}"
        sheet = ("--samples", results / "samplesheet.csv")
        size = ("--samples", samples, "--sites", 300, "--tissues", 6)
        measure("epiclock", "simulate", "matrix", *size, "--out", results)
        options = ("--model", "ridge", "--cv", "tissue", "--inner-folds", 3)
        measure("epiclock", "train", results, *sheet, *options, "--out", results / "clocks")
        cost = measure("epiclock", "report", results, *sheet, "--out", results / "report.html")
        yield f"`report`, one clock, {samples:,} samples", cost.cpu_seconds, cost.peak_gb


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["Command", "CPU seconds", "Peak GB"], rows(Path(scratch)))
