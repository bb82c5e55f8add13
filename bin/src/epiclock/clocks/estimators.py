"""The elastic-net and ridge clocks as scikit-learn estimators."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from epiclock.arrays import Floats, Ints
from epiclock.clocks.cohort import LinearFit
from epiclock.clocks.design import Design, predict
from epiclock.clocks.elastic_net import ElasticNet
from epiclock.clocks.folds import FEWEST_FOLDS, make_folds
from epiclock.clocks.penalty import Rule
from epiclock.clocks.ridge import Ridge

CHECKS = {"dtype": [np.float64, np.float32], "ensure_all_finite": "allow-nan"}


class _LinearClock(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Age from samples by sites, with the penalty chosen as by R's cv.glmnet.

    `penalty` is "min" (lambda.min) or "1se" (lambda.1se). A missing value stands at its site's
    training mean. Fitting sets `coef_`, `intercept_`, `penalty_`, `curve_` (the inner error at each
    penalty), `inner_folds_`, `inner_predictions_` and `means_`.
    """

    def __init__(self, inner_folds: int = 10, penalty: Rule = "min", random_state: int = 1) -> None:
        self.inner_folds = inner_folds
        self.penalty = penalty
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        folds: ArrayLike | None = None,
    ) -> Self:
        """Samples of one group, a donor, share an inner fold. `folds` sets those folds outright."""
        if self.penalty not in ("min", "1se"):
            raise ValueError(f"penalty must be 'min' or '1se', not {self.penalty!r}")
        values, ages = validate_data(
            self, X, y, y_numeric=True, ensure_min_samples=FEWEST_FOLDS, **CHECKS
        )
        check_consistent_length(ages, groups, folds)
        design = Design(values, ages, self._folds(len(ages), groups, folds))
        fit = self._solve(design)
        self.intercept_, self.coef_, self.means_ = fit.intercept, fit.coefficients, design.centres
        self.penalty_, self.curve_ = fit.penalty, fit.curve
        self.inner_folds_, self.inner_predictions_ = fit.inner_folds, fit.inner_predictions
        return self

    def predict(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        values = validate_data(self, X, reset=False, **CHECKS)
        return predict(values, self.intercept_, self.coef_, self.means_)

    def _folds(self, count: int, groups: ArrayLike | None, folds: ArrayLike | None) -> Ints:
        donors = np.arange(count) if groups is None else np.asarray(groups)
        if folds is None:
            folds = make_folds(donors, self.inner_folds, self.random_state)
        names, codes = np.unique(np.asarray(folds), return_inverse=True)
        if len(names) < FEWEST_FOLDS:
            raise ValueError(f"choosing the penalty takes {FEWEST_FOLDS} or more inner folds")
        if len(set(zip(donors, codes, strict=True))) > len(set(donors)):
            raise ValueError("the samples of one group must be in one fold")
        return codes

    def _solve(self, design: Design) -> LinearFit:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class ElasticNetClock(_LinearClock):
    __doc__ = f"The elastic net with alpha 0.5. {_LinearClock.__doc__}"

    def _solve(self, design: Design) -> LinearFit:
        return ElasticNet(design, self.penalty).fit()


class RidgeClock(_LinearClock):
    __doc__ = f"Ridge regression. {_LinearClock.__doc__}"

    def _solve(self, design: Design) -> LinearFit:
        return Ridge(design, self.penalty).fit()
