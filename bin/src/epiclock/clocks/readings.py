"""What one sample's counts say at a clock's sites, and around them."""

from dataclasses import dataclass

import numpy as np

from epiclock.arrays import Floats, Ints
from epiclock.io.counts import BOTTOM, POOLED, UNKNOWN, Counts
from epiclock.io.sites import Sites

NEIGHBOURS_A_SIDE = 6
# The distance in bases over which a neighbour's say falls to 1/e, and past which it has none.
FADING_DISTANCE = 60
FARTHEST_NEIGHBOUR = 300


@dataclass(frozen=True, eq=False)
class Reading:
    """A fraction a site, NaN where unmeasured. `depths` is None for a table without reads."""

    values: Floats
    depths: Floats | None

    @property
    def observed(self) -> int:
        return int(np.isfinite(self.values).sum())


def read_sites(counts: Counts, sites: Sites, pooled: bool, least_depth: int = 1) -> Reading:
    """The counts at `sites`, which are whole CpGs if `pooled` and single cytosines if not.

    The clock itself says where each CpG lies, so strands are pooled without a genome. Counts that
    come pooled stand for either cytosine of their CpG.
    """
    sources = {0: None, -1: [POOLED]} | ({1: [BOTTOM, UNKNOWN]} if pooled else {})
    methylated, total = np.zeros((2, len(sites)))
    for shift, strands in sources.items():
        rows = counts.sites.find(Sites(sites.chromosomes, sites.keys + shift))
        found = np.flatnonzero((rows >= 0) & (sites.positions > 0))
        if strands is not None:
            found = found[np.isin(counts.strand[rows[found]], strands)]
        methylated[found] += counts.methylated[rows[found]]
        total[found] += counts.total[rows[found]]
    return Reading(methylated / np.where(total >= least_depth, total, np.nan), total)


def read_neighbours(counts: Counts, sites: Sites) -> tuple[Floats, Floats]:
    """Around each site, the weighted sum of the nearest measured fractions, and of the weights."""
    if not len(counts):
        return np.zeros(len(sites)), np.zeros(len(sites))
    keys = sites.keys_in(counts.sites.chromosomes)
    reach = np.arange(-NEIGHBOURS_A_SIDE, NEIGHBOURS_A_SIDE)
    wanted: Ints = np.searchsorted(counts.sites.keys, keys)[:, None] + reach
    rows = np.clip(wanted, 0, len(counts) - 1)
    distances = np.abs(counts.sites.keys[rows] - keys[:, None])
    near = (rows == wanted) & (distances <= FARTHEST_NEIGHBOUR) & (sites.positions > 0)[:, None]
    total = counts.total[rows].astype(np.float64)
    weights = near * np.exp(-distances / FADING_DISTANCE) * total / (total + 3)
    return (weights * counts.methylated[rows] / total).sum(axis=1), weights.sum(axis=1)


def normalise_quantiles(values: Floats, panel: Floats, target: Floats) -> Floats:
    """`values` mapped onto `target` by their rank among the measured `panel`. Ties share a rank."""
    panel = np.sort(panel[np.isfinite(panel)])
    ranks = (np.searchsorted(panel, values) + np.searchsorted(panel, values, side="right") - 1) / 2
    mapped = np.interp(ranks / max(len(panel) - 1, 1), np.linspace(0, 1, len(target)), target)
    return np.where(np.isfinite(values), mapped, np.nan)
