"""Each gene's correlation with age in each species and layer, and under shuffled ages."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.special import ndtr, stdtr

from epiclock.arrays import Bools, Floats, Ints
from epiclock.pan.cohort import group_rows
from epiclock.pan.inference import benjamini_hochberg
from epiclock.pan.ranks import (
    centred_ranks,
    correlation,
    measured_count,
    normal_scores,
    rank_moments,
    standard_ranks,
)

FEWEST_DONORS = 5
# Below this, Student's t overstates the tail of rho, and the normal approximation is used.
DEGREES_FOR_T = 30
SETTING = ["study", "tissue"]


@dataclass(frozen=True, eq=False)
class Association:
    """`rhos` is shuffles by genes, with the true ages first. An untestable gene is NaN."""

    rhos: Floats
    p: Floats
    donors: int
    most_top: int

    @property
    def rho(self) -> Floats:
        rho: Floats = self.rhos[0]
        return rho

    @cached_property
    def q(self) -> Floats:
        return benjamini_hochberg(self.p)

    @cached_property
    def tested(self) -> Bools:
        return ~np.isnan(self.p)

    @cached_property
    def top(self) -> int:
        """How many genes a top list holds: at most a tenth, so that it still selects."""
        return max(min(self.most_top, int(self.tested.sum()) // 10), 1)

    @cached_property
    def strongest(self) -> Bools:
        return _highest(np.abs(self.rhos), self.top)

    @cached_property
    def rising(self) -> Bools:
        return _highest(self.rhos, self.top)

    @cached_property
    def falling(self) -> Bools:
        return _highest(-self.rhos, self.top)


def _highest(scores: Floats, count: int) -> Bools:
    """Marks the `count` highest of each row. Ties go to the earlier gene."""
    scores = np.fmax(scores, -2)
    least = np.partition(scores, -count, axis=1)[:, -count, None]
    above, tied = scores > least, scores == least
    room = count - above.sum(axis=1, keepdims=True)
    chosen: Bools = above | (tied & (tied.cumsum(axis=1, dtype=np.int32) <= room))
    return chosen


def shuffled_ages(profiles: pd.DataFrame, count: int, seed: int) -> Floats:
    """Shuffles by profiles, the true ages first. A donor takes one other's age in all layers."""
    donors = profiles.groupby(["species", "donor"])
    ages = np.tile(donors["years"].mean().to_numpy(), (count, 1))
    random = np.random.default_rng(seed)
    for rows in group_rows(donors[SETTING].min().reset_index(), ["species", *SETTING]).values():
        ages[:, rows] = random.permuted(ages[:, rows], axis=1)
    return np.vstack([profiles["years"], ages[:, donors.ngroup()]])


def associate(values: Floats, profiles: pd.DataFrame, ages: Floats, top: int) -> Association | None:
    """Spearman's rho over donors, within study and tissue; None if no gene can be tested.

    `values` is profiles by genes and `ages` shuffles by profiles, of one species and layer.
    """
    settings = [rows for rows in group_rows(profiles, SETTING).values() if np.ptp(ages[0, rows])]
    if not settings:
        return None
    donor_of = pd.factorize(profiles["donor"].iloc[np.concatenate(settings)], sort=True)[0]
    genes, donor_ages = (_donor_scores(table, settings, donor_of) for table in (values.T, ages))
    moments, blocks, age_blocks = np.zeros((4, len(genes))), [], []
    for donors in _comparable_donors(settings, donor_of):
        if np.ptp(donor_ages[0, donors]) > 0:
            ranks, age_ranks = (
                centred_ranks(genes[:, donors]),
                standard_ranks(donor_ages[:, donors]),
            )
            moments += rank_moments(ranks, age_ranks[0])
            count = np.maximum(measured_count(ranks), 1)
            blocks.append(np.nan_to_num(ranks) / np.sqrt(count * (count + 1)))
            age_blocks.append(age_ranks.astype(np.float32))
    rho = np.where(moments[3] >= FEWEST_DONORS - 1, correlation(moments), np.nan)
    if np.isnan(rho).all():
        return None
    shuffled = _shuffled_rhos(np.hstack(blocks), np.hstack(age_blocks), moments)
    rhos = np.where(np.isnan(rho), np.nan, np.vstack([rho, shuffled])).astype(np.float32)
    return Association(rhos, _p_values(rho, moments[3]), genes.shape[1], top)


def _donor_scores(table: Floats, settings: list[Ints], donor_of: Ints) -> Floats:
    """Rows by donors: normal scores centred in each study and tissue, averaged over a donor."""
    parts = []
    for columns in settings:
        ranks = centred_ranks(table[:, columns])
        count = measured_count(ranks)
        scores = normal_scores(ranks, np.where(count > 1, count, np.nan))
        parts.append((scores - np.nansum(scores, 1, keepdims=True) / np.maximum(count, 1)).T)
    scores = np.concatenate(parts)
    owners = csr_array((np.ones(len(donor_of), np.float32), (donor_of, np.arange(len(donor_of)))))
    measured = owners @ (scores == scores).astype(np.float32)
    means: Floats = (owners @ np.nan_to_num(scores)) / np.where(measured > 0, measured, np.nan)
    return means.T


def _comparable_donors(settings: list[Ints], donor_of: Ints) -> list[Ints]:
    """Sets of donors linked by a shared study and tissue. Each set has its own mean."""
    setting_of = np.repeat(np.arange(len(settings)), [len(rows) for rows in settings])
    members = csr_array((np.ones(len(donor_of)), (donor_of, setting_of)))
    count, labels = connected_components(members @ members.T, directed=False)
    return [np.flatnonzero(labels == label) for label in range(count)]


def _shuffled_rhos(ranks: Floats, ages: Floats, moments: Floats) -> Floats:
    """With each gene's true trend taken out first, so that real ageing does not widen the null."""
    residuals = ranks - np.outer(ranks @ ages[0] / (ages[0] @ ages[0]), ages[0])
    spread = np.sqrt((residuals**2).sum(axis=1) * np.maximum(moments[3] - 1, 1))
    rhos: Floats = (ages[1:] @ residuals.T) / np.maximum(spread, 1e-6)
    return rhos


def _p_values(rho: Floats, degrees: Floats) -> Floats:
    t = np.abs(rho) * np.sqrt(np.maximum(degrees - 1, 1) / np.maximum(1 - rho**2, 1e-300))
    normal = ndtr(-np.abs(rho) * np.sqrt(degrees))
    p_values: Floats = 2 * np.where(degrees >= DEGREES_FOR_T, stdtr(degrees - 1, -t), normal)
    return p_values
