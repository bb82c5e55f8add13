"""Fitting each model, and damaging samples, for the benchmarks of clock accuracy."""

from dataclasses import replace

import numpy as np

from epiclock.clocks.clock import Clock, measured
from epiclock.clocks.cohort import Cohort
from epiclock.clocks.design import Design
from epiclock.clocks.elastic_net import ElasticNet
from epiclock.clocks.folds import make_folds
from epiclock.clocks.readings import Observation, Reading
from epiclock.clocks.region_model import fit_region
from epiclock.clocks.ridge import Ridge
from epiclock.clocks.scoring import estimate
from epiclock.clocks.trained import linear_clock

SOLVERS = {"elastic_net": ElasticNet, "ridge": Ridge}
BLOCK_GAP = 500


def fit(model: str, cohort: Cohort, seed: int = 1) -> Clock:
    folds = make_folds(cohort.donors, 10, seed)
    if model == "region":
        return fit_region(cohort, folds)
    solver = SOLVERS[model](Design(cohort.values, cohort.ages, folds), "min")
    return linear_clock(model, cohort, solver.fit())


def apply(clock: Clock, cohort: Cohort) -> np.ndarray:
    """Rows of age, lower and upper, as `epiclock predict` gives them; NaN where it refuses."""
    values, depths = measured(cohort.values, cohort.methylated, cohort.total)
    rows = []
    for row, sample in enumerate(values):
        reads = None if depths is None else depths[row, clock.columns].astype(float)
        found = estimate(clock, Observation(Reading(sample[clock.columns], reads)))
        rows.append((found.age, found.lower, found.upper))
    return np.array(rows)


def apply_filled(clock: Clock, cohort: Cohort, fill: float | None = None) -> np.ndarray:
    """Ages by the bare formula, a missing site being `fill` or else its training mean."""
    values = cohort.values[:, clock.columns]
    filled = np.where(np.isnan(values), clock.covariance.means if fill is None else fill, values)
    return clock.scale.to_age(clock.intercept + filled @ clock.weights)


def errors(rows: np.ndarray, ages: np.ndarray) -> np.ndarray:
    """A refusal counts as an infinite error, so that refusing never flatters a median."""
    return np.nan_to_num(np.abs(rows[:, 0] - ages), nan=np.inf, posinf=np.inf)


def covered(rows: np.ndarray, ages: np.ndarray) -> np.ndarray:
    """For each sample that has an age, whether its interval holds the true one."""
    return ((rows[:, 1] <= ages) & (ages <= rows[:, 2]))[np.isfinite(rows[:, 0])]


def without_blocks(cohort: Cohort, share: float, random: np.random.Generator) -> Cohort:
    """Each sample loses its own `share` of the blocks of neighbouring sites."""
    count = cohort.values.shape[1]
    blocks = np.arange(count) // 5
    if cohort.sites is not None:
        blocks = np.cumsum(np.diff(cohort.sites.keys, prepend=0) > BLOCK_GAP)
    kept = (random.random((len(cohort.ages), blocks[-1] + 1)) >= share)[:, blocks]
    cohort = replace(cohort, values=np.where(kept, cohort.values, np.nan))
    if cohort.total is None:
        return cohort
    return replace(cohort, methylated=cohort.methylated * kept, total=cohort.total * kept)


def thinned(cohort: Cohort, share: float, random: np.random.Generator) -> Cohort:
    """Each read is kept with probability `share`."""
    methylated = random.binomial(cohort.methylated, share)
    total = methylated + random.binomial(cohort.total - cohort.methylated, share)
    values, _ = measured(cohort.values, methylated, total)
    return replace(cohort, values=values, methylated=methylated, total=total)
