"""Making a whole clock, one that copes with missing sites and has an interval, from a fit."""

import numpy as np

from epiclock.arrays import Floats, Ints
from epiclock.clocks.clock import Clock
from epiclock.clocks.cohort import Cohort, LinearFit
from epiclock.clocks.covariance import fit_covariance
from epiclock.clocks.membership import digest
from epiclock.clocks.regions import deviations, find_regions, whole_regions
from epiclock.clocks.scales import AgeScale

LEVEL = 0.9
NORMAL_QUANTILE = 1.6449
# Sites that follow age best are kept beside a sparse clock's own, to speak for those when missing.
HELPER_SITES = 2000


def linear_clock(name: str, cohort: Cohort, fit: LinearFit) -> Clock:
    """The elastic net or ridge fit as a clock."""
    errors = fit.inner_predictions - cohort.ages
    return trained_clock(
        name,
        cohort,
        fit.coefficients,
        fit.intercept,
        AgeScale(),
        cohort.ages,
        errors,
        fit.alpha > 0,
    )


def trained_clock(
    name: str,
    cohort: Cohort,
    weights: Floats,
    intercept: float,
    scale: AgeScale,
    targets: Floats,
    errors: Floats,
    selective: bool = True,
) -> Clock:
    """`targets` are the training ages on the clock's scale, and `errors` their held-out errors."""
    regions = find_regions(cohort.sites, len(weights))
    columns = _useful_columns(cohort.values, weights, targets, regions)
    kept = slice(None) if len(columns) == len(weights) else columns
    covariance = fit_covariance(
        cohort.values[:, kept],
        None if cohort.total is None else cohort.total[:, kept],
        targets,
        np.unique(regions[columns], return_inverse=True)[1],
        selective,
    )
    animals = zip(cohort.donors, cohort.ages, strict=True)
    return Clock(
        name=name,
        genome=cohort.genome,
        unit=cohort.unit,
        pooled=bool(cohort.pooled),
        sites=None if cohort.sites is None else cohort.sites[columns],
        labels=[cohort.labels[column] for column in columns] if cohort.sites is None else [],
        weights=weights[columns].astype(np.float64),
        intercept=float(intercept),
        scale=scale,
        score_margin=margin(errors),
        youngest=float(cohort.ages.min()),
        oldest=float(cohort.ages.max()),
        tissues=sorted({str(tissue) for tissue in cohort.tissues} - {""}),
        columns=columns,
        covariance=covariance,
        members=np.unique([digest(donor, age, cohort.unit) for donor, age in animals]),
    )


def margin(errors: Floats) -> float:
    """Half the width of the 90% interval.

    This is the conformal quantile of held-out errors. One order statistic is unsteady in a small
    cohort, so those around it are averaged.
    """
    level = LEVEL * (len(errors) + 1) / len(errors)
    levels = np.minimum(level + np.linspace(-0.05, 0.05, 11), 1)
    return float(np.quantile(np.abs(errors), levels).mean())


def _useful_columns(values: Floats, weights: Floats, targets: Floats, regions: Ints) -> Ints:
    """The weighted sites, their neighbours, and helpers."""
    kept = np.isin(regions, regions[weights != 0])
    if kept.sum() < 5 * HELPER_SITES:
        age = (targets - targets.mean()).astype(np.float32)
        strength = np.empty(len(weights))
        for part in whole_regions(regions, len(values)):
            _, distances, _ = deviations(values[:, part], None)
            strength[part] = (age @ distances) ** 2 / ((distances**2).sum(axis=0) + 1e-12)
        kept[np.argsort(-strength, kind="stable")[:HELPER_SITES]] = True
    return np.flatnonzero(kept)
