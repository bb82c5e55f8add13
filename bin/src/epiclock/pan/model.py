"""Fitting XGBoost clocks to one set of training profiles: selection, transforms and trees."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import xgboost

from epiclock.arrays import Bools, Floats, Ints
from epiclock.pan.cohort import Cohort, Key, group_rows
from epiclock.pan.normalise import FEWEST_PROFILES, STRATA, Transform
from epiclock.pan.ranks import correlation, grouped_moments
from epiclock.pan.settings import Settings

MOST_MISSING = 0.5
# XGBoost's defaults, spelled out so that a new release of it cannot change the clock.
TREES = 100
BOOSTING = {
    "objective": "reg:squarederror",
    "tree_method": "hist",
    "max_depth": 6,
    "eta": 0.3,
    "min_child_weight": 1,
    "lambda": 1,
    "subsample": 1,
    "colsample_bytree": 1,
    "seed": 42,
}


@dataclass(frozen=True, eq=False)
class Model:
    normalisation: str
    genes: Ints
    transforms: dict[Key, Transform]
    booster: xgboost.Booster

    def predict(self, values: Floats, profiles: pd.DataFrame) -> Floats:
        """Scaled ages from scaled profiles by this model's genes.

        NaN where no transform fits, or where most of the genes are unmeasured.
        """
        predicted = np.full(len(profiles), np.nan)
        for key, rows in group_rows(profiles, STRATA[self.normalisation]).items():
            if key in self.transforms:
                scores = self.transforms[key].apply(values[rows])
                predicted[rows] = self.booster.inplace_predict(np.ascontiguousarray(scores))
        return np.where(np.isnan(values).mean(axis=1) > MOST_MISSING, np.nan, predicted)

    def importance(self) -> Floats:
        """Each gene's share of the gain of all splits."""
        gains = np.zeros(len(self.genes))
        for feature, gain in self.booster.get_score(importance_type="total_gain").items():
            gains[int(feature.removeprefix("f"))] = gain
        return gains / (gains.sum() or 1)


class Trainer:
    """Sees the rows `train` of a scaled cohort and no others. Its clocks share their rankings."""

    def __init__(self, cohort: Cohort, train: Ints, settings: Settings, threads: int = 1) -> None:
        self.cohort, self.settings, self.threads = cohort, settings, threads
        strata = group_rows(cohort.profiles.iloc[train], STRATA[settings.normalisation])
        self.strata = {
            key: train[rows] for key, rows in strata.items() if len(rows) >= FEWEST_PROFILES
        }
        self.moments: dict[Key, Floats] = {}
        for species, layer in dict.fromkeys(key[:2] for key in self.strata):
            parts = [rows for key, rows in self.strata.items() if key[:2] == (species, layer)]
            self.moments[species, layer] = self._age_moments(parts)

    def fit(self, layers: Sequence[str], scores: Sequence[str] = ()) -> Model | None:
        """A clock of `layers`, or None if no gene passes selection.

        It also gets transforms for the layers in `scores`, which lend it no ages.
        """
        pools = [[layer] for layer in layers] if self.settings.selection == "union" else [layers]
        genes = np.flatnonzero(np.any([self._select(pool) for pool in pools], axis=0))
        if not len(genes):
            return None
        transforms, features, trained = {}, [], []
        for key, rows in self.strata.items():
            if key[1] in (*layers, *scores):
                values = self.cohort.values[np.ix_(rows, genes)]
                transforms[key] = Transform.fit(values, self.settings.normalisation)
                if key[1] in layers:
                    features.append(transforms[key].apply(values))
                    trained.append(rows)
        ages = self.cohort.profiles["scaled_age"].to_numpy()[np.concatenate(trained)]
        booster = self._boost(np.concatenate(features), ages)
        return Model(self.settings.normalisation, genes, transforms, booster)

    def _boost(self, features: Floats, ages: Floats) -> xgboost.Booster:
        bins = self.settings.bins
        data = xgboost.QuantileDMatrix(features, ages, max_bin=bins, nthread=self.threads)
        return xgboost.train(BOOSTING | {"max_bin": bins, "nthread": self.threads}, data, TREES)

    def _select(self, layers: Sequence[str]) -> Bools:
        """Genes whose rho over these layers passes the threshold, one way, in every species."""
        pooled: dict[str, Floats] = {}
        for (species, layer), moments in self.moments.items():
            if layer in layers and np.any(moments[3] > 0):
                pooled[species] = pooled.get(species, 0) + moments
        if not pooled:
            return np.zeros(self.cohort.values.shape[1], dtype=bool)
        rho = np.array([correlation(moments) for moments in pooled.values()])
        least = self.settings.min_rho
        passed: Bools = np.all(rho > least, axis=0) | np.all(rho < -least, axis=0)
        return passed

    def _age_moments(self, strata: Sequence[Ints]) -> Floats:
        """How each gene follows age in one species and layer; NaN if a whole study lacks it."""
        rows = np.concatenate(strata)
        profiles, values = self.cohort.profiles.iloc[rows], self.cohort.values[rows]
        gaps = np.isnan(values)
        absent = [gaps[part].all(axis=0) for part in group_rows(profiles, ["study"]).values()]
        if self.settings.normalisation == "paper":
            parts = (self.cohort.values[part] for part in strata)
            values = np.concatenate([Transform.fit(part, "paper").apply(part) for part in parts])
            groups: list[Ints] = [np.arange(len(rows))]
        else:
            # Across studies or tissues, a gene would pass for merely telling them apart.
            groups = list(group_rows(profiles, ["study", "tissue"]).values())
        moments = grouped_moments(values, profiles["years"].to_numpy(), groups)
        moments[:, np.any(absent, axis=0)] = np.nan
        return moments
