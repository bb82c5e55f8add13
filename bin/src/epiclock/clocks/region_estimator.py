"""The region clock as a scikit-learn estimator."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from epiclock.arrays import Floats, Ints
from epiclock.clocks.cohort import Cohort
from epiclock.clocks.folds import make_folds
from epiclock.clocks.region_model import fit_region
from epiclock.io.sites import Sites

TABLE = {"dtype": [np.float32, np.float64], "ensure_all_finite": "allow-nan"}


class RegionClock(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Predicts age from methylated fractions, samples by sites, NaN where unmeasured.

    `sites` names each column's position, such as chr1:3014928, in any order; without it nothing is
    pooled. `unit`, `genome` and `pooled` only describe the fitted `clock_`, which can be saved.
    """

    def __init__(
        self,
        sites: Sequence[str] | None = None,
        inner_folds: int = 10,
        random_state: int = 1,
        unit: str = "months",
        genome: str = "mm10",
        pooled: bool = True,
    ) -> None:
        self.sites = sites
        self.inner_folds = inner_folds
        self.random_state = random_state
        self.unit = unit
        self.genome = genome
        self.pooled = pooled

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        depths: ArrayLike | None = None,
    ) -> Self:
        """`groups` are donors, kept together in inner folds. `depths` are the reads behind X."""
        values, ages = validate_data(self, X, y, y_numeric=True, ensure_min_samples=3, **TABLE)
        count, width = values.shape
        sites, self._order = None, np.arange(width)
        labels = list(getattr(self, "feature_names_in_", map(str, range(width))))
        if self.sites is not None:
            sites, site_of_column = Sites.from_labels(list(self.sites))
            if not len(sites) == len(site_of_column) == width:
                raise ValueError("sites must name one distinct position for each column of X")
            self._order, labels = np.argsort(site_of_column), sites.labels()
        donors = np.arange(count) if groups is None else np.asarray(groups)
        values, total = self._ordered(values, depths)
        unnamed = np.full(count, "")
        cohort = Cohort(
            *(values, ages.astype(np.float64), self.unit, donors, unnamed, unnamed),
            *(labels, sites, self.genome, self.pooled),
            total=total,
        )
        folds = make_folds(donors, self.inner_folds, self.random_state)
        self.clock_ = fit_region(cohort, folds)
        return self

    def predict(self, X: ArrayLike, depths: ArrayLike | None = None) -> Floats:
        """A row with nothing measured gives NaN."""
        check_is_fitted(self)
        values, total = self._ordered(validate_data(self, X, reset=False, **TABLE), depths)
        ages = self.clock_.predict_table(values, total)
        return np.where(np.isnan(values).all(axis=1), np.nan, ages)

    def _ordered(self, values: Floats, depths: ArrayLike | None) -> tuple[Floats, Ints | None]:
        if depths is None:
            return values[:, self._order], None
        total = np.asarray(depths)[:, self._order]
        return np.where(total > 0, values[:, self._order], np.nan), total

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
