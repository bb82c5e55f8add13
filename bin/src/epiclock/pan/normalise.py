"""The two normalisations. Both end in an inverse normal transform, frozen on training profiles."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from epiclock.arrays import Floats
from epiclock.io.matrix_table import are_percentages
from epiclock.pan.layers import METHYLATION
from epiclock.pan.ranks import centred_ranks, measured_count, normal_scores, ranks_among

# The columns whose profiles share one transform.
STRATA = {"portable": ["species", "layer"], "paper": ["species", "layer", "study"]}
FEWEST_PROFILES = 10


def scale_profiles(values: Floats, layers: pd.Series, normalisation: str) -> Floats:
    """The step that sees one profile at a time, and so needs no fitting.

    `portable` turns peak scores into quantiles among the profile's genes, which removes the
    caller's scale. Genes without a peak stay at 0: their tied rank would tell the profile's depth.
    Methylation fractions are on one scale already, and their ranks would shift with coverage.
    """
    scaled = values.astype(np.float32)
    # A user's own table may give methylation in percent.
    for row in np.flatnonzero(layers == METHYLATION):
        if are_percentages(scaled[row]):
            scaled[row] /= 100
    if normalisation == "portable":
        for row in np.flatnonzero(layers != METHYLATION):
            profile = scaled[row : row + 1]
            quantiles = 0.5 + centred_ranks(profile) / np.maximum(measured_count(profile), 1)
            scaled[row] = np.where(profile == 0, 0, quantiles)
    return scaled


@dataclass(frozen=True, eq=False)
class Transform:
    """One stratum's sorted training values, genes by profiles, and what stands in for a gap."""

    ordered: Floats
    fill: Floats

    @classmethod
    def fit(cls, values: Floats, normalisation: str) -> Self:
        """`paper` fills a gap with the gene's mean; `portable` gives it z = 0.

        The paper's min-max step is left implicit, since it changes no rank.
        """
        genes = np.ascontiguousarray(values.T)
        fill = np.full((len(genes), 1), np.nan, dtype=np.float32)
        if normalisation == "paper":
            total, count = np.nansum(genes, 1, np.float64, keepdims=True), measured_count(genes)
            np.divide(total, count, out=fill, where=count > 0, casting="same_kind")
        return cls(np.sort(np.where(np.isnan(genes), fill, genes), axis=1), fill)

    def apply(self, values: Floats) -> Floats:
        """The z-scores of profiles by genes."""
        genes = np.ascontiguousarray(np.where(np.isnan(values.T), self.fill, values.T))
        return normal_scores(ranks_among(self.ordered, genes), measured_count(self.ordered)).T
