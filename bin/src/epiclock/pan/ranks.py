"""Ranks, normal scores and rank correlations of many genes at once. A row is a gene."""

from collections.abc import Iterable

import numpy as np
from scipy.special import ndtri

from epiclock.arrays import Floats, Ints
from epiclock.jit import kernel


def centred_ranks(values: Floats) -> Floats:
    """Mid-ranks along each row, less their mean. NaN takes no rank and stays NaN."""
    # NumPy's vectorised sort gives way to a slow one if it meets NaN.
    keys = np.ascontiguousarray(np.fmin(values, np.inf))
    return _centred_ranks(keys, np.argsort(keys, axis=1))


@kernel
def _centred_ranks(keys: Floats, order: Ints) -> Floats:
    ranks = np.full(keys.shape, np.nan, dtype=np.float32)
    for row in range(len(keys)):
        key, place, rank = keys[row], order[row], ranks[row]
        count = len(key)
        while count and key[place[count - 1]] == np.inf:
            count -= 1
        start = 0
        while start < count:
            stop = start + 1
            while stop < count and key[place[stop]] == key[place[start]]:
                stop += 1
            for tied in range(start, stop):
                rank[place[tied]] = (start + stop - count) / 2
            start = stop
    return ranks


def measured_count(values: Floats) -> Floats:
    """How many values of each row are not NaN, as a column."""
    count: Floats = np.count_nonzero(values == values, axis=1, keepdims=True).astype(np.float32)
    return count


def normal_scores(centred: Floats, count: Floats) -> Floats:
    """Blom's z of a centred rank among `count` values."""
    scores: Floats = ndtri(0.5 + centred / (count + 0.25))
    return scores


@kernel
def ranks_among(ordered: Floats, values: Floats) -> Floats:
    """The centred rank that each value has among its sorted reference row, kept within its range.

    It is 0 for NaN, and throughout a row whose reference is constant or all NaN.
    """
    ranks = np.zeros(values.shape, dtype=np.float32)
    for row in range(len(values)):
        count = np.count_nonzero(~np.isnan(ordered[row]))
        known = ordered[row, :count]
        if count == 0 or known[0] == known[-1]:
            continue
        limit = (count - 1) / 2
        for column, value in enumerate(values[row]):
            if not np.isnan(value):
                twice = np.searchsorted(known, value) + np.searchsorted(known, value, "right")
                ranks[row, column] = min(max((twice - count) / 2, -limit), limit)
    return ranks


def standard_ranks(ages: Floats) -> Floats:
    """Centred ranks along each row with variance 1, or zeros where all are tied."""
    ranks = centred_ranks(ages).astype(np.float64)
    spread = ranks.std(axis=1, ddof=1, keepdims=True)
    return np.divide(ranks, spread, out=ranks, where=spread > 0)


@kernel
def rank_moments(ranks: Floats, ages: Floats) -> Floats:
    """Sxy, Sxx, Syy and degrees of freedom of each row of centred ranks against standard ranks.

    They are scaled so that groups of any size add up, each weighing as its degrees of freedom.
    """
    moments = np.zeros((4, len(ranks)))
    for row in range(len(ranks)):
        xy = xx = y = yy = count = 0.0
        for rank, age in zip(ranks[row], ages):  # noqa: B905 (numba's zip has no `strict`)
            if not np.isnan(rank):
                xy += rank * age
                xx += rank * rank
                y += age
                yy += age * age
                count += 1
        if count > 1:
            scale = count * (count + 1)
            moments[0, row] = xy / np.sqrt(scale)
            moments[1, row] = xx / scale
            moments[2, row] = yy - y * y / count
            moments[3, row] = count - 1
    return moments


def grouped_moments(values: Floats, ages: Floats, groups: Iterable[Ints]) -> Floats:
    """`rank_moments` of profiles by genes, summed over the groups of rows in which age varies."""
    moments = np.zeros((4, values.shape[1]))
    for rows in groups:
        if np.ptp(ages[rows]) > 0:
            age_ranks = standard_ranks(ages[None, rows])[0]
            moments += rank_moments(centred_ranks(values[rows].T), age_ranks)
    return moments


def correlation(moments: Floats) -> Floats:
    """Spearman's rho from moments; NaN where the gene or the age is constant."""
    spread = moments[1] * moments[2]
    rho: Floats = np.clip(moments[0] / np.sqrt(np.where(spread > 1e-12, spread, np.nan)), -1, 1)
    return rho


def spearman(first: Floats, second: Floats) -> float:
    """Spearman's rho of two vectors without missing values."""
    if len(first) < 3:
        return np.nan
    return float(correlation(grouped_moments(first[:, None], second, [np.arange(len(first))]))[0])
