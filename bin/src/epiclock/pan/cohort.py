"""Gene signal joined to what is known of each profile."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from epiclock.arrays import Floats, Ints
from epiclock.pan.ages import AgeScale
from epiclock.pan.layers import in_order

Key = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Cohort:
    """`values` is profiles by genes.

    `profiles` has sample, donor, species, layer, study, tissue, experiment, group, years and
    scaled_age, and for clocks a fold. Those in no experiment are the training profiles.
    """

    values: Floats
    profiles: pd.DataFrame
    scale: AgeScale

    @property
    def training(self) -> Ints:
        return np.flatnonzero(self.profiles["experiment"] == "")

    @property
    def layers(self) -> list[str]:
        return in_order(self.profiles["layer"].iloc[self.training])


def group_rows(profiles: pd.DataFrame, columns: Sequence[str]) -> dict[Key, Ints]:
    """The row positions of each combination of values, in sorted order."""
    groups: dict[Key, list[int]] = {}
    for row, key in enumerate(zip(*(profiles[name].tolist() for name in columns), strict=True)):
        groups.setdefault(key, []).append(row)
    return {key: np.array(groups[key]) for key in sorted(groups)}
