"""The pan-epigenetic clock as a scikit-learn estimator."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from epiclock.arrays import Floats
from epiclock.errors import InputError
from epiclock.pan.ages import FROM_CONCEPTION
from epiclock.pan.cohort import Cohort
from epiclock.pan.model import Trainer
from epiclock.pan.normalise import scale_profiles
from epiclock.pan.settings import Settings

DESCRIPTION = ["species", "layer", "study", "tissue"]


class PanClockRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """X is a DataFrame with species, layer, optionally study and tissue, and a column a gene.

    y is age in years. A profile of a species and layer that was not fitted is predicted as NaN.
    """

    def __init__(
        self,
        normalisation: str = Settings.normalisation,
        selection: str = Settings.selection,
        min_rho: float = Settings.min_rho,
        bins: int = Settings.bins,
    ) -> None:
        self.normalisation = normalisation
        self.selection = selection
        self.min_rho = min_rho
        self.bins = bins

    def fit(self, X: pd.DataFrame, y: ArrayLike) -> Self:
        self.genes_ = X.columns.drop(DESCRIPTION, errors="ignore")
        values, profiles = self._scaled(X)
        years = np.asarray(y, dtype=np.float64)
        relative = FROM_CONCEPTION.relative(years, profiles["species"])
        if not np.all((relative > 0) & (relative < 1)):
            raise InputError("Each profile needs a species, human or mouse, and its age in years.")
        scaled = FROM_CONCEPTION.scaled(years, profiles["species"])
        profiles = profiles.assign(years=years, scaled_age=scaled, experiment="")
        cohort = Cohort(values, profiles, FROM_CONCEPTION)
        model = Trainer(cohort, cohort.training, Settings(**self.get_params())).fit(cohort.layers)
        if model is None:
            raise InputError(f"No gene has |rho| above {self.min_rho} in every species.")
        self.model_ = model
        return self

    def predict(self, X: pd.DataFrame) -> Floats:
        check_is_fitted(self, "model_")
        values, profiles = self._scaled(X)
        scaled = self.model_.predict(values[:, self.model_.genes], profiles)
        return FROM_CONCEPTION.years(scaled, profiles["species"])

    def _scaled(self, X: pd.DataFrame) -> tuple[Floats, pd.DataFrame]:
        profiles = X.reindex(columns=DESCRIPTION, fill_value="")
        values = np.ascontiguousarray(X[self.genes_], dtype=np.float32)
        return scale_profiles(values, X["layer"], self.normalisation), profiles
