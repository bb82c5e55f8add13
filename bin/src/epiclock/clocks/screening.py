"""Elastic-net paths over hundreds of thousands of sites, solved on a few thousand at a time.

A path advances a stretch of penalties on the sites closest to entering the model. One matrix
product then checks the ends of all paths' stretches against every site. A stretch that missed a
site is solved again with it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from epiclock.arrays import Floats, Ints
from epiclock.clocks.active_set import TOLERANCE, Working, solve
from epiclock.clocks.design import Design, Subset
from epiclock.clocks.penalty import GRID_POINTS, FoldPath, early_stop

ALPHA = 0.5
FEWEST_WORKING = 400
WORKING_A_SAMPLE = 4
LONGEST_STRETCH = 10
# With no outside site scoring above this, the stretch was shorter than it had to be.
CLEAR = 0.96


@dataclass(frozen=True, eq=False)
class Point:
    """A solution: the model's sites, their standardised weights, and the fit at every sample."""

    sites: Ints
    weights: Floats
    fitted: Floats
    explained: float
    working: Ints


class Path:
    """The solutions of one subset from grid point `first`, up to `stop` or an early stop."""

    def __init__(
        self,
        design: Design,
        subset: Subset,
        first: int = 0,
        stop: int = GRID_POINTS,
        start: Point | None = None,
    ) -> None:
        """`start`, a solution of a similar problem, saves work and does not alter the result."""
        self.design, self.subset, self.first = design, subset, first
        self.grid = subset.penalties(ALPHA)[first:stop]
        self.points: list[Point] = []
        self.stopped_early = False
        self._start = start
        self._trial: list[Point] = []
        self._stretch = 1 if start else LONGEST_STRETCH
        if start:
            self._working, self._scores = start.working, np.ones(len(start.working))
        else:
            self._screen(subset.correlations / self.l1(0), np.empty(0, dtype=np.int64))

    @property
    def finished(self) -> bool:
        return self.stopped_early or len(self.points) == len(self.grid)

    @property
    def penalties(self) -> Floats:
        return self.grid[: len(self.points)]

    def l1(self, index: int) -> float:
        return float(ALPHA * self.grid[index] / self.subset.age_scale)

    def fold_path(self) -> FoldPath:
        subset = self.subset
        fitted = np.array([point.fitted for point in self.points])[:, subset.tested]
        return FoldPath(subset.tested, self.penalties, subset.age_mean + subset.age_scale * fitted)

    def advance(self) -> Floats:
        """Solve the next stretch on the working sites, and return its last residuals."""
        subset, sites = self.subset, self._working
        working = Working(
            self.design.values,
            sites,
            subset.means[sites],
            subset.inverse_scales[sites],
            subset.mask,
            len(subset.rows),
        )
        again, self._trial = self._trial, []
        for index in range(len(self.points), min(len(self.points) + self._stretch, len(self.grid))):
            weights = self._spread(again[len(self._trial)]) if again else self._guess(index)
            l1 = self.l1(index)
            fitted = solve(
                working, subset.target, l1, l1 * (1 - ALPHA) / ALPHA, weights, self._scores
            )
            residuals: Floats = (subset.target - fitted) * subset.mask
            explained = 1 - float(residuals @ residuals) / len(subset.rows)
            used = np.flatnonzero(weights)
            self._trial.append(Point(sites[used], weights[used], fitted, explained, sites))
        return residuals

    def review(self, products: Floats) -> None:
        """Accept the stretch if its last residuals, times every site, show that none was missed."""
        l1 = self.l1(len(self.points) + len(self._trial) - 1)
        scores = np.abs(products) * self.subset.inverse_scales / (len(self.subset.rows) * l1)
        inside, scores[self._working] = scores[self._working], 0
        highest, scores[self._working] = scores.max(), inside
        if highest > 1 + TOLERANCE:
            self._screen(scores, self._working)
            return
        self.points += self._trial
        self._trial = []
        kept = early_stop(np.array([point.explained for point in self.points]), self.first)
        if kept:
            self.points, self.stopped_early = self.points[:kept], True
        longer = self._stretch + (2 if highest < CLEAR else -1)
        self._stretch = min(max(longer, 4), LONGEST_STRETCH)
        self._screen(scores, self.points[-1].sites)

    def _screen(self, scores: Floats, kept: Ints) -> None:
        size = max(FEWEST_WORKING, WORKING_A_SAMPLE * len(self.subset.rows))
        if self.points:
            size = max(size, 2 * len(self.points[-1].sites))
        chosen = scores >= (np.partition(scores, -size)[-size] if size < len(scores) else 0)
        chosen &= scores > 0 if size < len(scores) else True
        chosen[kept] = True
        self._working = np.flatnonzero(chosen)
        self._scores = scores[self._working].astype(np.float64)

    def _spread(self, point: Point) -> Floats:
        """A solution's weights at the working sites."""
        weights = np.zeros(len(self._working))
        places = np.searchsorted(self._working, point.sites).clip(max=len(weights) - 1)
        found = self._working[places] == point.sites
        weights[places[found]] = point.weights[found]
        return weights

    def _guess(self, index: int) -> Floats:
        """The line through the last two solutions, which is exact while no site comes or goes."""
        known = self.points[-2:] + self._trial
        if not known:
            return self._spread(self._start) if self._start else np.zeros(len(self._working))
        last = self._spread(known[-1])
        if len(known) == 1:
            return last
        guess = last + (last - self._spread(known[-2])) * self.grid[index] / self.grid[index - 1]
        return np.where(guess * last > 0, guess, 0)


def trace(design: Design, paths: Sequence[Path]) -> None:
    """Follow paths to their ends."""
    while paths := [path for path in paths if not path.finished]:
        design.map(Path.review, paths, design.products(design.map(Path.advance, paths)))
