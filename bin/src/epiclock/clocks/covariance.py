"""How a clock's sites varied together in training, and what that says about unseen ones.

A site's value is its mean, plus factors shared by all sites (age first), plus a part shared by
its region, plus its own noise. A sample's score is the expectation of the clock's score under
that covariance, given the sites that were read and how deeply each was read.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from epiclock.arrays import Floats, Ints
from epiclock.clocks.regions import deviations, region_starts, whole_regions

MOST_FACTORS = 24
SAMPLES_PER_FACTOR = 6
# Taken as the training depth when a plain table does not tell it.
ASSUMED_DEPTH = 30
# A site keeps its full weight until its read noise is this many times that of training.
NOISE_TOLERANCE = 2


@dataclass(frozen=True)
class Expectation:
    """`shift` is the score less its training mean; `variance` is what lost data adds to its error.

    `explained` is the share of the score's variance that the reads account for. `misfit` is about
    1 for a sample like those trained on, and is the factor by which it strays further;
    `strangeness` is what that adds to the error's variance.
    """

    shift: float
    variance: float
    explained: float
    misfit: float
    strangeness: float


@dataclass(frozen=True, eq=False)
class Covariance:
    """One entry a site. `loadings` (sites by factors) are in units of `spreads`."""

    means: Floats
    spreads: Floats
    loadings: Floats
    residuals: Floats
    regions: Ints
    region_shares: Floats
    inverse_depths: Floats

    @cached_property
    def _factors(self) -> Floats:
        return self.loadings.astype(np.float64) * self.spreads[:, None]

    @cached_property
    def _local(self) -> Floats:
        return np.sqrt(self.residuals * self.region_shares, dtype=np.float64)

    @cached_property
    def _own(self) -> Floats:
        return self.residuals - self._local**2

    def _times(self, weights: Floats) -> Floats:
        """The covariance of each site with the weighted sum of all."""
        in_region = np.bincount(self.regions, self._local * weights)[self.regions]
        shared = self._factors @ (weights @ self._factors)
        return shared + self._local * in_region + self._own * weights

    def _extra_noise(self, depths: Floats | None, seen: Ints, tolerance: float) -> Floats:
        """Binomial variance beyond `tolerance` times that of training; negative if deeper."""
        if depths is None:
            return np.zeros(len(seen))
        mean = self.means[seen].astype(np.float64)
        per_read = np.maximum(mean * (1 - mean) - self.spreads[seen] ** 2, mean * (1 - mean) / 4)
        excess = 1 / depths[seen] - tolerance * self.inverse_depths[seen]
        return np.maximum(per_read, 0.005) * excess

    def expect(self, weights: Floats, values: Floats, depths: Floats | None) -> Expectation:
        """With every site read about as deeply as in training, this is the clock's own formula."""
        seen = np.flatnonzero(np.isfinite(values))
        distances = values[seen].astype(np.float64) - self.means[seen]
        with_score = self._times(weights)
        discount = np.maximum(self._extra_noise(depths, seen, NOISE_TOLERANCE), 0)
        own = self._own[seen] + discount
        used = np.zeros(len(weights))
        used[seen], pull = self._solve(seen, own, np.column_stack([with_score[seen], distances])).T

        noise = np.maximum(self._extra_noise(depths, seen, 1), -self._own[seen] / 2)
        expected = self.residuals[seen] + noise
        unexplained = distances - self._factors[seen] @ (pull @ self._factors[seen])
        misfit = _misfit(unexplained, expected)
        lost = self._error(used, weights) - self._error(weights, weights) + used[seen] ** 2 @ noise
        strangeness = max(misfit - 1, 0) * (used[seen] ** 2 @ expected)
        whole = weights @ with_score
        return Expectation(
            float(used[seen] @ distances),
            float(max(lost, 0)),
            float(used @ with_score / whole) if whole else 1.0,
            misfit,
            float(strangeness),
        )

    def _error(self, used: Floats, weights: Floats) -> float:
        """The variance of a weighted sum about the part of the clock's score that is age."""
        age_part = weights @ self._factors[:, 0]
        follows_age = used @ self._factors[:, 0]
        return float(used @ self._times(used) - 2 * age_part * follows_age + age_part**2)

    def _solve(self, seen: Ints, own: Floats, targets: Floats) -> Floats:
        """The inverse covariance of the seen sites times `targets`, by Woodbury's identity."""
        factors, local = self._factors[seen], self._local[seen]
        starts = region_starts(self.regions[seen])
        sizes = np.diff(starts, append=len(seen))
        solved = np.column_stack([factors, targets]) / own[:, None]
        if len(starts) < len(seen):
            sums = np.add.reduceat(solved * local[:, None], starts)
            sums /= 1 + np.add.reduceat(local**2 / own, starts)[:, None]
            solved -= np.repeat(sums, sizes, axis=0) * (local / own)[:, None]
        rank = factors.shape[1]
        inner = factors.T @ solved
        scores = np.linalg.solve(np.eye(rank) + inner[:, :rank], inner[:, rank:])
        return solved[:, rank:] - solved[:, :rank] @ scores


def _misfit(unexplained: Floats, expected: Floats) -> float:
    """Squared residuals over their expectation. A few wild sites, as at variants, count little."""
    if not len(expected):
        return 1.0
    return float(np.minimum(unexplained**2, 25 * expected).sum() / expected.sum())


def fit_covariance(
    values: Floats, depths: Ints | None, targets: Floats, regions: Ints
) -> Covariance:
    """From training values (samples by sites) and the training ages on the clock's scale."""
    samples, count = values.shape
    parts = list(whole_regions(regions, samples))
    table = np.empty((count, samples), dtype=np.float32)
    means, inverse_depths = np.empty(count), np.full(count, 1 / ASSUMED_DEPTH)
    for part in parts:
        means[part], distances, _ = deviations(values[:, part], None)
        table[part] = distances.T
        if depths is not None:
            read = depths[:, part] > 0
            inverses = (read / np.maximum(depths[:, part], 1, dtype=np.float32)).sum(axis=0)
            inverse_depths[part] = inverses / np.maximum(read.sum(axis=0), 1)
    variances = np.einsum("ij,ij->i", table, table) / samples
    floor = 0.01 * variances.mean() + 1e-12
    spreads = np.sqrt(variances + floor)
    table /= spreads[:, None]

    axes = _factor_axes(table, targets)
    scores = table @ axes
    left, shares = np.empty(count), np.empty(count)
    for part in parts:
        left[part], shares[part] = _region_shares(
            table[part] - scores[part] @ axes.T, regions[part]
        )
    # A new sample strays further from the fitted factors than the samples that they were fitted to.
    rank = axes.shape[1]
    inflation = (samples + rank) / max(samples - rank - 1, 1)
    return Covariance(
        means=means.astype(np.float32),
        spreads=spreads.astype(np.float32),
        loadings=(scores / np.sqrt(samples)).astype(np.float16),
        residuals=(left * inflation * spreads**2 + floor).astype(np.float32),
        regions=regions.astype(np.int32),
        region_shares=shares.astype(np.float16),
        inverse_depths=inverse_depths.astype(np.float16),
    )


def _factor_axes(table: Floats, targets: Floats) -> Floats:
    """Orthonormal directions among the samples: age, then the main components of the rest."""
    count, samples = table.shape
    age = targets - targets.mean()
    age /= np.linalg.norm(age) or 1
    rank = min(MOST_FACTORS, samples // SAMPLES_PER_FACTOR, count // 10)
    # The components are settled long before every site of a very large clock has been counted.
    some = table[:: count // 20_000 + 1]
    without_age = np.eye(samples) - np.outer(age, age)
    components = np.linalg.eigh(without_age @ (some.T @ some) @ without_age)[1]
    return np.column_stack([age, components[:, samples - rank :]]).astype(np.float32)


def _region_shares(residuals: Floats, regions: Ints) -> tuple[Floats, Floats]:
    """Each site's residual variance, and the mean residual correlation within its region."""
    variances = (residuals**2).mean(axis=1)
    starts = region_starts(regions)
    sizes = np.diff(starts, append=len(regions))
    unit = residuals / np.sqrt(variances + 1e-12)[:, None]
    of_sum = (np.add.reduceat(unit, starts) ** 2).mean(axis=1)
    correlations = (of_sum - sizes) / np.maximum(sizes * (sizes - 1), 1)
    return variances, np.repeat(np.clip(correlations, 0, 0.8), sizes)
