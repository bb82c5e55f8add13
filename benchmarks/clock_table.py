"""The whole of the mouse paper's Table 1, through the command, on a simulated matrix of its size.

    python benchmarks/clock_table.py FOLDER [--parts 8] [--only I]

Four clocks by four schemes, run in parts and then gathered. FOLDER keeps the inputs and each
part's cost, so the parts may be run one at a time with --only.
"""

import argparse
import json
from pathlib import Path

import numpy as np

from clock_fit import simulate, stored_values
from epiclock.io.matrix import Matrix, write_matrix
from epiclock.simulate.population import simulate_population
from measure import measure, print_table

CONSERVED = 952


def prepare(folder, samples, sites):
    if not (folder / "ages.txt").exists():
        simulate(folder, samples, sites)
    population = simulate_population(samples, sites, tissues=6, studies=6)
    places, names = population.methylome.landscape.sites, population.animals["sample"].tolist()
    labels = places.labels()
    values = stored_values(folder, samples)
    write_matrix(folder / "matrix", Matrix(values, names, labels, places, "mm10", True))
    conserved = np.random.default_rng(1).choice(labels, CONSERVED, replace=False)
    (folder / "conserved.txt").write_text("\n".join(conserved))
    population.animals.to_csv(folder / "sheet.csv", index=False)


def run(folder, name, *options):
    record = folder / f"{name}.json"
    if not record.exists():
        cost = measure(
            *("epiclock", "train", folder / "matrix", "--samples", folder / "sheet.csv"),
            *("--model", "elastic_net,ridge", "--conserved-cpgs", folder / "conserved.txt"),
            *options,
        )
        record.write_text(json.dumps([name, cost.cpu_seconds, cost.peak_gb]))
    return json.loads(record.read_text())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--samples", type=int, default=893)
    parser.add_argument("--sites", type=int, default=193_651)
    parser.add_argument("--parts", type=int, default=8)
    parser.add_argument("--only", type=int)
    options = parser.parse_args()
    folder, count = options.folder, options.parts
    if not (folder / "sheet.csv").exists():
        prepare(folder, options.samples, options.sites)
    rows = [
        run(folder, f"part {part}", "--part", f"{part}/{count}", "--out", folder / "parts")
        for part in ([options.only] if options.only else range(1, count + 1))
    ]
    if not options.only:
        rows.append(run(folder, "gather", "--gather", folder / "parts", "--out", folder / "clocks"))
        rows.append(["all", round(sum(row[1] for row in rows)), max(row[2] for row in rows)])
    print_table(["Step", "CPU s", "Peak GB"], rows)


if __name__ == "__main__":
    main()
