"""Age acceleration: the residual of predicted on true age, fitted batch by batch."""

import numpy as np
import pandas as pd

from epiclock.arrays import Floats
from epiclock.stats.linear import residuals

# Ages within this share of each other (a week in two years) are one age, too close for a slope.
ONE_AGE = 0.01
# Each of these schemes' models has an offset of its own, so its rows get a line of their own.
SHIFTED_SCHEMES = ("batch", "tissue")


def age_term(ages: Floats) -> Floats:
    """Ages about their mean; zeros if they are one age."""
    if np.ptp(ages) <= ONE_AGE * np.abs(ages).max():
        return np.zeros(len(ages))
    centred: Floats = ages - ages.mean()
    return centred


def age_acceleration(ages: Floats, predicted: Floats) -> Floats:
    """The residuals of one batch; NaN if the fit would pass through every sample."""
    term = age_term(ages)
    if len(ages) <= 1 + term.any():
        return np.full(len(ages), np.nan)
    return residuals(predicted, np.column_stack([np.ones(len(ages)), term]))


def add_acceleration(rows: pd.DataFrame) -> pd.DataFrame:
    """Add `acceleration` to rows of `read_predictions`, and `line`, which numbers the fits."""
    reason = rows["reason"].mask((rows["reason"] == "") & rows["age"].isna(), "no age")
    shifted = rows["scheme"].where(rows["scheme"].isin(SHIFTED_SCHEMES), "")
    line = rows.groupby(["clock", "batch", "tissue", shifted], sort=False).ngroup().to_numpy()
    ages, predicted = rows["age"].to_numpy(), rows["predicted_age"].to_numpy()
    acceleration = np.full(len(rows), np.nan)
    usable = np.flatnonzero(reason == "")
    for members in pd.Series(usable).groupby(line[usable]).indices.values():
        batch = usable[members]
        acceleration[batch] = age_acceleration(ages[batch], predicted[batch])
    reason = reason.mask((reason == "") & np.isnan(acceleration), "too few samples in its batch")
    return rows.assign(acceleration=acceleration, line=line, reason=reason)
