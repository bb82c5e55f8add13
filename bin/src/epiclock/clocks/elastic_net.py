"""The elastic-net clock: inner cross-validation, then an exact fit at the chosen penalty."""

from collections.abc import Callable, Container, Sequence
from functools import partial

import numpy as np

from epiclock.arrays import Floats, Ints
from epiclock.clocks.cohort import LinearFit
from epiclock.clocks.design import NOBODY, Design, Linear, Subset
from epiclock.clocks.folds import FEWEST_FOLDS
from epiclock.clocks.penalty import GRID_POINTS, Curve, Rule, error_curve
from epiclock.clocks.screening import ALPHA, L2_SHARE, LARGE_COHORT, Path, trace

# Penalties are traced where a guide's error is within these shares of acceptable, wider on need.
WINDOWS = (0.008, 0.04)
# The error must have risen by this share wherever a curve is cut short.
RISE = 0.0015
MOST_EXCHANGES = 20


class ElasticNet:
    """Fits to a design's samples, or to what is left of them when some are held out."""

    def __init__(self, design: Design, rule: Rule) -> None:
        self.design, self.rule = design, rule

    def fit(self) -> LinearFit:
        main, *inner = family = self._traced(NOBODY)
        curve = self._curve(family)
        chosen = curve.choose(self.rule)
        [(intercept, coefficients, penalty)] = self._finish([(main, chosen)])
        predictions = np.empty(self.design.count)
        for path in inner:
            predictions[path.subset.tested] = path.fold_path().at(curve.penalties[[chosen]])[0]
        folds = self.design.inner_folds
        return LinearFit(intercept, coefficients, ALPHA, penalty, folds, predictions, curve)

    def fit_without(self, held_out: Sequence[Ints], few: bool) -> list[Linear]:
        """The model, chosen by inner cross-validation, without each set of rows.

        If the sets are `few` of many samples, one fit without any of them guides the others to the
        bottom of their error curves. It sees no held-out age, so none can sway its own model.
        """
        subsets = self.design.subsets(held_out)
        families: dict[int, list[Path]] = {}
        if few and self.design.count >= LARGE_COHORT:
            guide = self._traced(np.concatenate(held_out))
            for margin in WINDOWS if len(guide) > FEWEST_FOLDS else ():
                tried = self._trace_rest(subsets, families, partial(self._window, guide, margin))
                families |= {
                    index: paths for index, paths in tried.items() if self._enclosed(paths)
                }
        families |= self._trace_rest(subsets, families, self._paths)
        ordered = [families[index] for index in range(len(subsets))]
        return self._finish([(paths[0], self._curve(paths).choose(self.rule)) for paths in ordered])

    def _traced(self, held: Ints) -> list[Path]:
        return self._trace_rest(self.design.subsets([held]), (), self._paths)[0]

    def _trace_rest(
        self,
        subsets: Sequence[Sequence[Subset]],
        done: Container[int],
        start: Callable[[Sequence[Subset]], list[Path]],
    ) -> dict[int, list[Path]]:
        rest = {index: start(family) for index, family in enumerate(subsets) if index not in done}
        trace(self.design, [path for paths in rest.values() for path in paths])
        return rest

    def _paths(self, family: Sequence[Subset]) -> list[Path]:
        return [Path(self.design, subset) for subset in family]

    def _curve(self, family: Sequence[Path]) -> Curve:
        folds = [path.fold_path() for path in family[1:]]
        return error_curve(family[0].penalties, folds, self.design.ages)

    def _window(self, guide: Sequence[Path], margin: float, family: Sequence[Subset]) -> list[Path]:
        """Paths over the penalties at which the guide's error is nearly acceptable."""
        curve = self._curve(guide)
        low = np.flatnonzero(curve.errors <= curve.ceiling(self.rule) * (1 + margin))
        by_fold = {path.subset.fold: path for path in guide}
        highest, lowest = curve.penalties[max(low[0] - 1, 0)], curve.penalties[low[-1]]
        lowest = lowest if low[-1] + 1 < len(curve.penalties) else 0
        paths = []
        for subset in family:
            grid, similar = subset.penalties(ALPHA), by_fold.get(subset.fold, guide[0])
            first = min(max(int(np.sum(grid >= highest)) - 1, 0), len(similar.points) - 1)
            stop = int(np.sum(grid > lowest)) + (2 if subset.fold is None else 1)
            nearest = np.abs(np.log(similar.penalties / grid[first])).argmin()
            paths.append(Path(self.design, subset, first, stop, similar.points[nearest]))
            if subset.fold is None:
                highest, lowest = paths[0].grid[[0, -1]]
        return paths

    def _enclosed(self, family: Sequence[Path]) -> bool:
        """Whether the error has clearly risen wherever the curve was cut short."""
        if any(path.first and path.stopped_early and len(path.points) <= 2 for path in family):
            return False  # The path may have stopped before the window.
        main, curve = family[0], self._curve(family)
        clear = curve.errors > curve.ceiling(self.rule) * (1 + RISE)
        at_end = main.stopped_early or main.first + len(main.points) == GRID_POINTS
        return bool((main.first == 0 or clear[0]) and (at_end or clear[-1]))

    def _finish(self, choices: Sequence[tuple[Path, int]]) -> list[Linear]:
        """Each chosen solution, checked against every site and then made exact."""
        finals = [
            Path(self.design, path.subset, point, point + 1, path.points[index])
            for path, index in choices
            for point in [path.first + index]
        ]
        trace(self.design, finals)
        return [
            self.design.linear(path.subset, _exact_weights(path), path.grid[0]) for path in finals
        ]


def _exact_weights(path: Path) -> Floats:
    """A path's one solution in double precision, which leaves no trace of where it started."""
    subset, [point], l1 = path.subset, path.points, path.l1s[0]
    weights = np.zeros(len(subset.means))
    if path.first == 0:
        return weights  # The largest penalty is defined as the one that leaves the model empty.
    count, target = len(subset.rows), subset.target[subset.rows]
    residuals = ((subset.target - point.fitted) * subset.mask).astype(np.float32)
    gradients = path.design.values[point.working] @ residuals / count
    close = np.abs(gradients) * subset.inverse_scales[point.working] > 0.97 * l1
    sites = np.union1d(point.working[close], point.sites)
    block = path.design.values[sites][:, subset.rows].astype(np.float64)
    block = (block - block.mean(axis=1, keepdims=True)) * subset.inverse_scales[sites, None]
    system = block @ block.T / count + l1 * L2_SHARE * np.eye(len(sites))
    pulls = block @ target / count

    signs = np.zeros(len(sites))
    signs[np.searchsorted(sites, point.sites)] = np.sign(point.weights[point.weights != 0])
    for _ in range(MOST_EXCHANGES):
        used, exact = signs != 0, np.zeros(len(sites))
        exact[used] = np.linalg.solve(system[np.ix_(used, used)], (pulls - l1 * signs)[used])
        slopes = pulls - system @ exact
        wrong = np.where(used, exact * signs < 0, np.abs(slopes) > l1 * (1 + 1e-9))
        if not wrong.any():
            weights[sites] = exact
            return weights
        signs[wrong] = np.where(used, 0, np.sign(slopes))[wrong]
    # Sites tied at the very edge of the model; the single-precision solution stands.
    weights[point.working] = point.weights
    return weights
