"""Trained clocks on real mouse blood: nested error, missing blocks, thinned reads, intervals.

Usage: clock_blood.py MATRIX_FOLDER SHEET [SEEDS]
"""

import sys
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np

from clock_fits import apply, apply_filled, covered, errors, fit, thinned, without_blocks
from epiclock.clocks.cohort import Cohort
from epiclock.clocks.folds import make_folds, splits
from epiclock.io.matrix import read_matrix
from epiclock.io.sheet import read_sheet
from measure import print_table

MODELS = ("region", "elastic_net")
MASKS = 3
DAMAGES = {
    "whole": [lambda cohort, random: cohort],
    "50% of blocks gone": [partial(without_blocks, share=0.5)] * MASKS,
    "80% of blocks gone": [partial(without_blocks, share=0.8)],
    **{f"{s:.1%} of reads": [partial(thinned, share=s)] for s in (0.1, 0.03, 0.01, 0.003)},
}


def read_cohort(folder: Path, sheet_path: Path) -> Cohort:
    matrix, sheet = read_matrix(folder), read_sheet(sheet_path)
    table = sheet.samples.loc[matrix.samples]
    described = (table[name].to_numpy(str) for name in ("donor", "batch", "tissue"))
    return Cohort(
        *(matrix.values, table["age"].to_numpy(), sheet.unit, *described, matrix.labels),
        *(matrix.sites, matrix.genome, matrix.pooled, *matrix.reads()),
    )


def held_out(cohort: Cohort, seed: int) -> dict[tuple[str, str, int], np.ndarray]:
    """By model, damage and mask: age, lower, upper, then the age with mean fill and zero fill."""
    random = np.random.default_rng(seed)
    found = defaultdict(lambda: np.empty((len(cohort.ages), 5)))
    for train, held in splits(make_folds(cohort.donors, 10, seed)):
        clocks = {model: fit(model, cohort.rows(train), seed) for model in MODELS}
        for name, damages in DAMAGES.items():
            for mask, damage in enumerate(damages):
                damaged = damage(cohort.rows(held), random=random)
                for model, clock in clocks.items():
                    fills = [apply_filled(clock, damaged, fill) for fill in (None, 0)]
                    found[model, name, mask][held] = np.column_stack(
                        [apply(clock, damaged), *fills]
                    )
    return found


def main(folder: str, sheet: str, seeds: str = "5") -> None:
    cohort = read_cohort(Path(folder), Path(sheet))
    figures = defaultdict(list)
    for seed in range(1, int(seeds) + 1):
        for (model, damage, _), rows in held_out(cohort, seed).items():
            medians = [np.median(errors(rows[:, [at]], cohort.ages)) for at in (0, 3, 4)]
            shares = covered(rows, cohort.ages).mean(), np.isnan(rows[:, 0]).mean()
            figures[model, damage].append([*medians, *shares])
    print_table(
        ["model", "held-out samples", "median error", "mean fill", "zero fill", "cover", "refused"],
        [[*key, *np.mean(figures[key], axis=0)] for key in sorted(figures, key=lambda k: k[0])],
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
