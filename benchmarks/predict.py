"""From one coverage file of 2 million CpGs to an age, start-up included; and training's cost.

Usage: predict.py [TRAINING_SAMPLES]
"""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from clock_fits import fit
from clock_transfer import as_cohort
from epiclock.io.counts import UNKNOWN, Counts, sum_counts
from epiclock.io.coverage import write_coverage
from epiclock.simulate.population import simulate_population
from measure import measure, print_table

SITES, ROWS = 193_651, 2_000_000


def write_sample(folder: Path, counts: Counts) -> Path:
    """The sample, padded with CpGs that no clock reads."""
    random = np.random.default_rng(1)
    count = ROWS - len(counts)
    total = random.integers(5, 40, count)
    codes, positions = np.arange(count) % 19, 200_000_000 + np.arange(count)
    names = [f"chr{number}" for number in range(1, 20)]
    strand, methylated = np.full(count, UNKNOWN), random.binomial(total, 0.6)
    padding = Counts.from_rows(names, codes, positions, strand, methylated, total, counts.genome)
    write_coverage(folder / "mouse.cov.gz", sum_counts([counts, padding]))
    (folder / "sheet.csv").write_text("sample,calls\nmouse,mouse.cov.gz\n")
    return folder / "sheet.csv"


def main(samples: int = 200) -> None:
    population = simulate_population(samples + 1, SITES)
    cohort = as_cohort(replace(population, animals=population.animals[:samples]))
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        sheet = write_sample(folder, population.counts_of(samples))
        for model in ("region", "ridge", "imported"):
            path, started = folder / f"{model}.clock", time.process_time()
            if model == "imported":
                table = pd.DataFrame({"site": cohort.labels[::333], "weight": 0.01})
                table.to_csv(folder / "weights.csv", index=False)
                like = ("--like", "thompson2018", "--out", path)
                measure("epiclock", "import-clock", folder / "weights.csv", *like)
            else:
                fit(model, cohort).save(path)
            training = time.process_time() - started
            cost = measure("epiclock", "predict", sheet, "--clock", path, "--out", folder / "p.tsv")
            found = pd.read_csv(folder / "p.tsv", sep="\t").iloc[0]
            size = path.stat().st_size / 1e6
            sites = found["sites_observed"]
            rows.append([model, training, size, sites, cost.cpu_seconds, cost.peak_gb])
    print_table(["clock", "training s", "file MB", "sites read", "predict s", "predict GB"], rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
