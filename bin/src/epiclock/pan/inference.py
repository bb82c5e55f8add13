"""Tests and corrections that the pan-epigenetic analyses share."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.linalg import orth
from scipy.special import stdtr, stdtrit

from epiclock.arrays import Floats

ALPHA = 0.05
FEWEST_DEGREES = 3


def _adjust(p_values: ArrayLike, method: str) -> Floats:
    from statsmodels.stats.multitest import multipletests

    adjusted = np.array(p_values, dtype=np.float64)
    tested = ~np.isnan(adjusted)
    if tested.any():
        adjusted[tested] = multipletests(adjusted[tested], method=method)[1]
    return adjusted


def holm(p_values: ArrayLike) -> Floats:
    return _adjust(p_values, "holm")


def bonferroni(p_values: ArrayLike) -> Floats:
    return _adjust(p_values, "bonferroni")


def benjamini_hochberg(p_values: ArrayLike) -> Floats:
    return _adjust(p_values, "fdr_bh")


def permutation_p(tests: Sequence[Floats]) -> Floats:
    """Family-wise p of each test's first value against the rest, by the largest standard score."""
    if not tests:
        return np.empty(0)
    statistics = np.array(tests)
    spread = statistics[:, 1:].std(axis=1, keepdims=True)
    centred = statistics - statistics[:, 1:].mean(axis=1, keepdims=True)
    scores = centred / np.maximum(spread, 1e-9)
    largest = scores[:, 1:].max(axis=0)
    p_values: Floats = (1 + (largest >= scores[:, :1]).sum(axis=1)) / statistics.shape[1]
    return p_values


class Effect(NamedTuple):
    estimate: float = np.nan
    lower: float = np.nan
    upper: float = np.nan
    p: float = np.nan


def adjusted_effect(outcome: Floats, cause: Floats, covariates: Floats) -> Effect:
    """The least-squares slope on `cause`, with an intercept and covariates, which may be collinear.

    The error is HC2, since age gaps spread more widely in the old, with Satterthwaite's degrees of
    freedom. All is NaN if the slope has no estimate.
    """
    basis = orth(np.column_stack([np.ones(len(outcome)), covariates]), rcond=1e-9)
    x, y = (values - basis @ (basis.T @ values) for values in (cause, outcome))
    degrees = len(outcome) - basis.shape[1] - 1
    if degrees < FEWEST_DEGREES or x @ x <= 1e-12 * (cause @ cause):
        return Effect()
    slope = (x @ y) / (x @ x)
    slack = 1 - (basis**2).sum(axis=1) - x**2 / (x @ x)
    # A row that is fitted exactly has no residual from which to tell its error.
    if np.any((slack < 1e-9) & (x**2 > 1e-9 * (x @ x))):
        return Effect()
    error = np.linalg.norm(x * (y - slope * x) / np.sqrt(np.maximum(slack, 1e-9))) / (x @ x)
    degrees *= (x @ x) ** 2 / (x**4).sum() / len(x)
    margin = stdtrit(degrees, 1 - ALPHA / 2) * error
    p = 2 * stdtr(degrees, -abs(slope) / error) if error > 0 else np.nan
    return Effect(slope, slope - margin, slope + margin, p)


def age_terms(ages: pd.Series, degree: int) -> Floats:
    """Powers of the standardised age."""
    standard = (ages - ages.mean()).to_numpy() / (ages.std(ddof=0) or 1)
    return np.column_stack([standard**power for power in range(1, degree + 1)])


def indicators(profiles: pd.DataFrame, columns: list[str]) -> Floats:
    """A column of ones and zeros for each combination of values."""
    codes = profiles.groupby(columns).ngroup().to_numpy()
    columns_of_ones: Floats = np.equal.outer(codes, np.unique(codes)).astype(np.float64)
    return columns_of_ones


def donor_means(profiles: pd.DataFrame, *columns: ArrayLike) -> pd.DataFrame:
    """The columns, which have a row a profile, averaged to a row a donor."""
    return pd.DataFrame(np.column_stack(columns)).groupby(profiles["donor"].to_numpy()).mean()
