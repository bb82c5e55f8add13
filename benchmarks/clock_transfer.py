"""Clocks applied to a simulated study that has its own size selection and depth.

A clock is trained on each study in turn. The others' animals give the error, and their small
experiments, in which treated animals age more slowly, give the power.
"""

import sys
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import kruskal

from clock_fits import apply, apply_filled, covered, errors, fit
from epiclock.clocks.cohort import Cohort
from epiclock.simulate.methylome import Study
from epiclock.simulate.population import Population, biological_age, fractions, simulate_population
from measure import print_table

MODELS = ("region", "elastic_net", "ridge")
STUDIES = {
    study.name: study
    for study in (
        Study("study1", 30, (40, 140)),
        Study("study2", 15, (70, 220)),
        Study("study3", 20, (100, 300)),
    )
}
LEAST_DEPTH = 5
EXPERIMENTS, GROUP, MONTHS, SLOWING = 5, 6, 20.0, 0.85


def as_cohort(population: Population) -> Cohort:
    methylated, total = population.reads()
    animals, sites = population.animals, population.methylome.landscape.sites
    described = (animals[name].to_numpy(str) for name in ("sample", "study", "tissue"))
    return Cohort(
        *(fractions(methylated, total), animals["age_months"].to_numpy(), "months", *described),
        *(sites.labels(), sites, "mm10", True, methylated, total),
    )


def experiments(population: Population, study: str, seed: int) -> Cohort:
    """One experiment after another, each its controls and then its treated animals."""
    count = EXPERIMENTS * 2 * GROUP
    pace = np.tile(np.repeat([1, SLOWING], GROUP), EXPERIMENTS)
    animals = pd.DataFrame({"sample": [f"{study}-{number}" for number in range(count)]}).assign(
        age_months=MONTHS,
        tissue="liver",
        study=study,
        biological_age=biological_age(np.random.default_rng(seed), MONTHS * pace),
    )
    return as_cohort(replace(population, animals=animals))


def detections(rows: np.ndarray) -> list[bool]:
    return [
        kruskal(controls, treated).pvalue < 0.05 and treated.mean() < controls.mean()
        for controls, treated in rows[:, 0].reshape(EXPERIMENTS, 2, GROUP)
    ]


def main(seeds: int = 3) -> None:
    figures = defaultdict(lambda: defaultdict(list))
    for seed in range(1, seeds + 1):
        population = replace(simulate_population(240, 12_000, 2, 3, seed=seed), studies=STUDIES)
        everyone = as_cohort(population)
        trials = {study: experiments(population, study, seed) for study in STUDIES}
        for home in STUDIES:
            train = everyone.rows(np.flatnonzero(everyone.batches == home))
            kept = np.flatnonzero((train.total >= LEAST_DEPTH).mean(axis=0) >= 0.95)
            held = everyone.rows(np.flatnonzero(everyone.batches != home)).columns(kept)
            for model in MODELS:
                clock, found = fit(model, train.columns(kept)), figures[model]
                rows = apply(clock, held)
                found["error"].extend(errors(rows, held.ages))
                found["filled"].extend(np.abs(apply_filled(clock, held) - held.ages))
                found["cover"].extend(covered(rows, held.ages))
                found["missing"].append(np.isnan(held.values).mean())
                for study in sorted(STUDIES.keys() - {home}):
                    found["power"].extend(detections(apply(clock, trials[study].columns(kept))))
    print_table(
        ["model", "median error", "with mean fill", "cover", "sites missing", "effect found"],
        [
            [
                *(model, np.median(found["error"]), np.median(found["filled"])),
                *(np.mean(found["cover"]), np.mean(found["missing"])),
                f"{sum(found['power'])} of {len(found['power'])}",
            ]
            for model, found in figures.items()
        ],
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
