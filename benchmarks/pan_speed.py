"""Associations and six cross-validated clocks at the paper's size, against a plain script.

    python benchmarks/pan_speed.py FOLDER [STEP...]

Each step's cost is kept in FOLDER, so the steps can be run at different times. The plain
script's folds are the steps plain-1 to plain-10; those not yet run are extrapolated.
"""

import json
import sys
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from epiclock.clocks.folds import make_folds
from epiclock.io.gene_matrix import write_gene_matrix
from epiclock.io.tables import write_table
from epiclock.pan.accuracy import rank_accuracy
from epiclock.pan.ages import FROM_CONCEPTION
from epiclock.simulate.pan import PanDesign, simulate_pan
from measure import measure, print_table

PROFILES = 3491
DESIGN = PanDesign(
    482, 523, 0, 17_602, tissues=3, completeness=0.6, ageing_share=0.01, synchrony=0.1
)


def steps(folder):
    inputs = folder / "genes.parquet", folder / "sheet.csv"
    ours = inputs[0], "--samples", inputs[1], "--out"
    plain = sys.executable, Path(__file__).with_name("pan_plain.py"), *inputs
    return {
        "ours-associate": ("epiclock", "pan", "associate", *ours, folder / "associations"),
        "ours-train": ("epiclock", "pan", "train", *ours, folder / "clocks", "--cv", "kfold"),
        "plain-associate": (*plain, "associate", folder / "plain.pickle"),
        **{f"plain-{fold}": (*plain, fold, folder / f"plain-{fold}.tsv") for fold in range(1, 11)},
    }


def simulate(folder):
    cohort = simulate_pan(DESIGN)
    sheet = cohort.sheet.sample(PROFILES, random_state=1).sort_index()
    ages = FROM_CONCEPTION.scaled(sheet["age_years"].to_numpy(), sheet["species"])
    matrix = cohort.matrix
    values = matrix.values[sheet.index].astype(float)
    profiles = matrix.profiles.iloc[sheet.index]
    write_gene_matrix(
        folder / "genes.parquet", type(matrix)(values, profiles, matrix.annotation, matrix.signal)
    )
    folds = make_folds(sheet["donor"].tolist(), 10, 1, ages) + 1
    write_table(folder / "sheet.csv", sheet.assign(fold=folds))


def accuracy(folder):
    sheet = pd.read_csv(folder / "sheet.csv", index_col="sample").rename(
        columns={"age_years": "years"}
    )
    tables = {
        "epiclock": pd.read_csv(folder / "clocks" / "predictions.tsv", sep="\t"),
        "plain": pd.concat(pd.read_csv(path, sep="\t") for path in folder.glob("plain-*.tsv")),
    }
    for tool, scored in tables.items():
        table = scored[scored["sample"].isin(tables["plain"]["sample"])]
        held = table[["sample", "clock"]].assign(predicted=table["predicted_age"])
        for key, part in held.join(sheet, on="sample").groupby(["clock", "species"]):
            error = (part["predicted"] - part["years"]).abs().median()
            yield *key, tool, len(part), *map(float, rank_accuracy(part)), error


def main(folder, wanted):
    if not (folder / "sheet.csv").exists():
        simulate(folder)
    commands = steps(folder)
    for name in wanted or commands:
        if not (record := folder / f"{name}.json").exists():
            record.write_text(json.dumps(asdict(measure(*commands[name]))))
    costs = {path.stem: json.loads(path.read_text()) for path in sorted(folder.glob("*.json"))}
    rows = [(name, cost["cpu_seconds"], cost["peak_gb"]) for name, cost in costs.items()]
    print_table(["Step", "CPU s", "Peak GB"], rows)
    seconds = {name: cost["cpu_seconds"] for name, cost in costs.items()}
    folds = [float(cost["output"]) for name, cost in costs.items() if name[-1].isdigit()]
    if costs.keys() >= {"ours-associate", "ours-train", "plain-associate", "plain-1"}:
        ours = seconds["ours-associate"] + seconds["ours-train"]
        reading = seconds["plain-1"] - folds[0]
        plain = seconds["plain-associate"] + reading + 10 * sum(folds) / len(folds)
        print(f"\nepiclock {ours:.0f} s; plain {plain:.0f} s, from {len(folds)} of 10 folds")
        print(f"{plain / ours:.1f} times\n")
        header = [
            "Clock",
            "Species",
            "Tool",
            "Profiles",
            "rho",
            "rho within",
            "Median error (years)",
        ]
        print_table(header, sorted(accuracy(folder)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
