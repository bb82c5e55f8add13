"""Error and interval coverage of each model on varied simulated cohorts.

Usage: clock_designs.py [FIRST_SEED [SEEDS]]
"""

import sys
from collections import defaultdict

import numpy as np

from clock_cohorts import DESIGNS, simulate
from clock_fits import apply, covered, errors, fit, thinned, without_blocks
from measure import print_table

MODELS = ("region", "elastic_net", "ridge")
HELD_OUT = 50
DAMAGES = ("whole", "50% of blocks gone", "80% of blocks gone", "10% of reads")


def main(first_seed: int = 3000, seeds: int = 2) -> None:
    misses, hits = defaultdict(list), defaultdict(list)
    for place, (name, design) in enumerate(DESIGNS.items()):
        for seed in range(first_seed + 100 * place, first_seed + 100 * place + seeds):
            everyone = simulate(design, design.samples + HELD_OUT, seed)
            train, held = map(everyone.rows, np.split(everyone.donors, [design.samples]))
            random = np.random.default_rng(seed)
            damaged = [held, *(without_blocks(held, share, random) for share in (0.5, 0.8))]
            damaged += [] if design.plain else [thinned(held, 0.1, random)]
            for model in MODELS:
                clock = fit(model, train)
                for damage, cohort in zip(DAMAGES, damaged, strict=False):
                    rows = apply(clock, cohort)
                    misses[name, model, damage].extend(errors(rows, held.ages))
                    hits[model, damage].extend(covered(rows, held.ages))
    columns = [*((model, "whole") for model in MODELS), *(("region", d) for d in DAMAGES[1:])]
    print_table(
        ["median error, months", *map(", ".join, columns)],
        [
            [name, *(np.median(misses.get((name, *column), np.nan)) for column in columns)]
            for name in DESIGNS
        ],
    )
    print()
    print_table(
        ["coverage (ages given)", *DAMAGES],
        [
            [model, *(f"{np.mean(hits[model, d]):.1%} ({len(hits[model, d])})" for d in DAMAGES)]
            for model in MODELS
        ],
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
