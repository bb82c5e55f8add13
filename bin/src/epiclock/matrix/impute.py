"""Missing values from the nearest samples that have them."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from epiclock.arrays import Floats, Ints

CELLS_AT_ONCE = 1 << 22


class _Block(NamedTuple):
    """Some samples' values at some sites, centred, and zero where missing."""

    values: Floats
    gaps: sparse.csr_array


def impute(values: Floats, donors: Ints, neighbours: int) -> None:
    """Fill each NaN with the mean of the nearest donor rows that measured that site, in place.

    Nearness is the mean squared difference over the sites that both rows measured. Rows that are
    not donors influence no other row. Every site must be measured in some donor.
    """
    others = np.setdiff1d(np.arange(len(values)), donors)
    fills = []
    for targets in (donors, others):
        if any(np.isnan(values[row]).any() for row in targets):
            order = np.argsort(_distances(values, targets, donors), axis=1, kind="stable")
            for row, nearest in zip(targets, donors[order], strict=True):
                gaps = np.flatnonzero(np.isnan(values[row]))
                fills.append((row, _mean_of_nearest(values, nearest, gaps, neighbours)))
    for row, fill in fills:
        values[row, np.isnan(values[row])] = fill


def _distances(values: Floats, targets: Ints, donors: Ints) -> Floats:
    """Sums over all sites are dense products; gaps are few, and are taken out by sparse ones."""
    squared, shared = np.zeros((2, len(targets), len(donors)))
    step = max(CELLS_AT_ONCE // max(len(donors), len(targets)), 1)
    for start in range(0, values.shape[1], step):
        sites = values[:, start : start + step]
        # Differences do not depend on the centre, but single precision does.
        centre = np.nan_to_num(np.fmax.reduce(sites[donors[:16]]))
        right = _block(sites[donors], centre)
        left = right if targets is donors else _block(sites[targets], centre)
        own = _squares_where_measured(right, left)
        squared += own + (own if left is right else _squares_where_measured(left, right)).T
        squared -= 2 * (left.values @ right.values.T)
        shared += sites.shape[1] - left.gaps.sum(axis=1)[:, None] - right.gaps.sum(axis=1)
        shared += (left.gaps @ right.gaps.T).toarray()
    return np.divide(squared, shared, out=np.full_like(squared, np.inf), where=shared > 0)


def _block(values: Floats, centre: Floats) -> _Block:
    values -= centre
    gaps = np.flatnonzero(np.isnan(values))
    values.flat[gaps] = 0
    ones = np.ones(len(gaps), dtype=values.dtype)
    return _Block(values, sparse.csr_array((ones, divmod(gaps, values.shape[1])), values.shape))


def _squares_where_measured(summed: _Block, measuring: _Block) -> Floats:
    """Each summed row's squares (a column each) over the sites that each measuring row has."""
    squares = np.square(summed.values)
    return np.asarray(squares.sum(axis=1, dtype=np.float64) - measuring.gaps @ squares.T)


def _mean_of_nearest(values: Floats, nearest: Ints, gaps: Ints, neighbours: int) -> Floats:
    sums, found = np.zeros((2, len(gaps)), dtype=values.dtype)
    waiting = np.arange(len(gaps))
    for donor in nearest:
        if not len(waiting):
            break
        offered = values[donor].take(gaps[waiting])
        measured = ~np.isnan(offered)
        sums[waiting[measured]] += offered[measured]
        found[waiting] += measured
        waiting = waiting[found[waiting] < neighbours]
    return np.asarray(sums / found)
