"""How often the intervention tests find an effect where there is none, on simulated designs.

Usage: python benchmarks/interventions.py [SEEDS]
"""

import sys
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.stats import kstest

from epiclock.stats.acceleration import add_acceleration
from epiclock.stats.interventions import intervention_tests
from measure import print_table

BLANK = dict.fromkeys(["tissue", "batch", "treatment", "scheme", "reason", "flags", "unit"], "")


def groups(size: int, *names: str, experiment: str = "diet") -> pd.DataFrame:
    table = pd.DataFrame({"group": np.repeat(["control", *names], size), "experiment": experiment})
    return table.assign(**BLANK, donor=experiment + table.index.astype(str))


def two_tissues() -> pd.DataFrame:
    parts = [groups(8, "CR").assign(tissue=tissue) for tissue in ("liver", "blood")]
    return pd.concat([*parts, groups(8, "CR", experiment="other").assign(batch="other")])


# Each is judged by the last row of its tests: the meta-analysis or interaction, if it has one.
DESIGNS: dict[str, Callable[[], pd.DataFrame]] = {
    "10 against 10": lambda: groups(10, "CR"),
    "the same, three samples a donor": lambda: pd.concat([groups(10, "CR")] * 3),
    "12 against 12 in batches of 4": lambda: groups(12, "CR").assign(batch=[*"abcdef"] * 4),
    "meta-analysis, shared control": lambda: groups(8, "low", "high").assign(treatment="drug"),
    "meta-analysis, shared donors": two_tissues,
    "interaction, 6 a cell": lambda: groups(6, "a", "b", "a + b"),
}


def simulate(design: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Ages vary, the clock reads high in males, and a donor's samples are alike."""
    rng = np.random.default_rng(seed)
    donor = pd.factorize(design["donor"])[0]
    age, male = rng.uniform(3, 27, len(donor))[donor], rng.integers(2, size=len(donor))[donor]
    noise = rng.normal(0, 1.5, len(donor))[donor] + rng.normal(size=len(donor))
    predicted = 3 + 0.8 * age + male + noise
    return design.assign(clock=seed, age=age, sex=male.astype(str), predicted_age=predicted)


def main(seeds: str = "500") -> None:
    rows = []
    for name, design in DESIGNS.items():
        samples = pd.concat([simulate(design(), seed) for seed in range(int(seeds))])
        tests = intervention_tests(add_acceleration(samples.reset_index(drop=True)))
        tests = tests.groupby("clock").tail(1).dropna(subset="p")
        row: list[object] = [name, len(tests)]
        for prefix in ("", "adjusted_"):
            p = tests[f"{prefix}p"].dropna()
            missed = (tests[f"{prefix}lower"] > 0) | (tests[f"{prefix}upper"] < 0)
            row += [(p < 0.05).mean(), kstest(p, "uniform").statistic, missed.mean()]
        rows.append(row)
    figures = ["p < 0.05", "KS distance", "interval misses"]
    print_table(["Simulated", "Tests", *figures, *(f"adjusted: {x}" for x in figures)], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
