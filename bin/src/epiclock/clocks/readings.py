"""What one sample's counts say at a clock's sites, and around them."""

from dataclasses import dataclass

import numpy as np

from epiclock.arrays import Bools, Floats, Ints
from epiclock.io.counts import BOTTOM, POOLED, TOP, UNKNOWN, Counts
from epiclock.io.sites import Sites

NEIGHBOURS_A_SIDE = 6
# The distance in bases over which a neighbour's say falls to 1/e, and past which it has none.
FADING_DISTANCE = 100
FARTHEST_NEIGHBOUR = 300

# For each shift from a site, the strands that a row there may have; None allows any.
Sources = dict[int, list[int] | None]


@dataclass(frozen=True, eq=False)
class Reading:
    """A fraction a site, NaN where unmeasured. `depths` is None for a table without reads."""

    values: Floats
    depths: Floats | None

    @property
    def observed(self) -> int:
        return int(np.isfinite(self.values).sum())

    @property
    def noise(self) -> Floats:
        """Each value's binomial variance. Half a read each way keeps 0% from seeming exact."""
        if self.depths is None:
            return self.values * 0
        levels = (self.values * self.depths + 0.5) / (self.depths + 1)
        return levels * (1 - levels) / self.depths


@dataclass(frozen=True, eq=False)
class Observation:
    """A reading, and for a published clock what else the sample says of the sites that it lacks.

    `neighbours` has entries for the missing sites only; `other_strand` has one for every site.
    """

    reading: Reading
    neighbours: tuple[Floats, Floats] | None = None
    other_strand: Reading | None = None
    unlifted: int = 0

    @property
    def cpgs_measured(self) -> Bools:
        """Whether each site's CpG was read on either strand."""
        return np.isfinite(self.reading.values) | np.isfinite(
            (self.other_strand or self.reading).values
        )


def read_sites(counts: Counts, sites: Sites, pooled: bool, least_depth: int = 1) -> Reading:
    """The counts at `sites`, which are whole CpGs if `pooled` and single cytosines if not.

    The clock itself says where each CpG lies, so strands are pooled without a genome. Counts that
    come pooled stand for either cytosine of their CpG.
    """
    sources: Sources = {0: None, -1: [POOLED]}
    if pooled:
        sources[1] = [BOTTOM, UNKNOWN]
    return _summed(counts, sites, sources, least_depth)


def read_other_strand(counts: Counts, sites: Sites) -> Reading:
    """The cytosine that faces each one. Without strands, either adjacent row is taken for it."""
    return _summed(counts, sites, {-1: [TOP, UNKNOWN], 1: [BOTTOM, UNKNOWN]}, 1)


def _summed(counts: Counts, sites: Sites, sources: Sources, least_depth: int) -> Reading:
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
