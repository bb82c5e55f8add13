"""What to expect of a new profile: how like the training ones it is, and how wrong its age."""

import hashlib

import numpy as np
import pandas as pd

from epiclock.arrays import Floats
from epiclock.pan.clock import Expectation
from epiclock.pan.cohort import Cohort, Key, group_rows

COVERAGE = 0.9
FEWEST_ERRORS = 19


def digest(profile: Floats) -> str:
    return hashlib.sha256(np.fmax(profile, -np.inf).tobytes()).hexdigest()[:16]


def similarity(profile: Floats, typical: Floats) -> float:
    """Pearson's r over the genes that both have."""
    both = ~np.isnan(profile + typical)
    if both.sum() < 3:
        return 0.0
    x, y = (values[both] - values[both].mean(dtype=np.float64) for values in (profile, typical))
    return float(x @ y / (np.sqrt((x @ x) * (y @ y)) or 1))


def typical_profiles(cohort: Cohort) -> dict[Key, tuple[Floats, float, float]]:
    """Each species and layer's mean, and the least and median similarity to the others' mean."""
    typical = {}
    training = cohort.training
    for key, rows in group_rows(cohort.profiles.iloc[training], ["species", "layer"]).items():
        values = cohort.values[training[rows]]
        total, count = np.nansum(values, axis=0, dtype=np.float64), (values == values).sum(axis=0)
        others = np.where(count > 1, count - 1, np.nan)
        alike = [similarity(profile, (total - profile) / others) for profile in values]
        mean = (total / np.where(count > 0, count, np.nan)).astype(np.float32)
        typical[key] = mean, min(alike), float(np.median(alike))
    return typical


def expectation(
    cohort: Cohort,
    typical: tuple[Floats, float, float],
    predictions: pd.DataFrame,
    credited: bool | None,
) -> Expectation:
    """From one clock's held-out predictions of one species and layer.

    A new source will meet the errors of held-out studies, so those set the interval if they can.
    """
    for scheme in ("study", "kfold"):
        held = predictions[predictions["scheme"] == scheme].dropna(subset="predicted")
        if len(held) >= FEWEST_ERRORS:
            scaled = cohort.scale.scaled(held["predicted"].to_numpy(), held["species"])
            errors = np.sort(np.abs(scaled - held["scaled_age"]))
            margin = errors[int(np.ceil(COVERAGE * (len(errors) + 1))) - 1]
            return Expectation(*typical, float(margin), scheme, credited)
    return Expectation(*typical, None, "", credited)
