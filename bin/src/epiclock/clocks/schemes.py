"""The ways of holding samples out. No split has a donor on both sides."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from epiclock.arrays import Ints
from epiclock.clocks.cohort import Cohort
from epiclock.clocks.folds import FEWEST_FOLDS, make_folds

SCHEMES = ("kfold", "batch", "tissue", "sample")
FEWEST_DONORS_LEFT = 5
CROSSED_FOLDS = 5
UNNAMED = "unspecified"


@dataclass(frozen=True, eq=False)
class Split:
    """`tested` rows are predicted by a clock that saw none of the `withheld`, a superset."""

    name: str
    tested: Ints
    withheld: Ints


@dataclass(frozen=True, eq=False)
class Scheme:
    """`note` says why some samples, or all, could not be held out."""

    name: str
    splits: list[Split]
    note: str = ""


def plan_scheme(
    name: str, cohort: Cohort, folds: NDArray[Any], inner_folds: Ints, seed: int
) -> Scheme:
    by = {"kfold": folds, "batch": cohort.batches, "tissue": cohort.tissues}
    groups = by.get(name, cohort.donors)
    groups = np.where(groups == "", UNNAMED, groups)
    if len(set(groups)) == 1:
        return Scheme(name, [], f"not run: the training samples are all of one {name}")
    splits, faults = [], {}
    for split in _splits(groups, cohort.donors, seed):
        if fault := _fault(split, cohort, inner_folds):
            faults[split.name] = fault
        else:
            splits.append(split)
    listed = "; ".join(f"without {split}, {fault}" for split, fault in list(faults.items())[:5])
    return Scheme(name, splits, listed and f"{'incomplete' if splits else 'not run'}: {listed}")


def _splits(groups: NDArray[Any], donors: NDArray[Any], seed: int) -> Iterator[Split]:
    donor_of = np.unique(donors, return_inverse=True)[1]
    for name in np.unique(groups).tolist():
        inside = groups == name
        parts = {name: inside}
        if np.isin(donor_of[~inside], donor_of[inside]).mean() > 0.5:
            # These donors also gave most other samples, so they are held out a few at a time.
            crossed = np.full(len(groups), -1)
            crossed[inside] = make_folds(donors[inside], CROSSED_FOLDS, seed)
            parts = {f"{name} ({part + 1})": crossed == part for part in range(crossed.max() + 1)}
        for label, tested in parts.items():
            withheld = inside | np.isin(donor_of, donor_of[tested])
            yield Split(label, np.flatnonzero(tested), np.flatnonzero(withheld))


def _fault(split: Split, cohort: Cohort, inner_folds: Ints) -> str:
    donors = len(set(np.delete(cohort.donors, split.withheld)))
    if donors < FEWEST_DONORS_LEFT:
        return f"too few donors remain ({donors})"
    if len(set(np.delete(inner_folds, split.withheld))) < FEWEST_FOLDS:
        return f"fewer than {FEWEST_FOLDS} inner folds remain"
    if not np.ptp(np.delete(cohort.ages, split.withheld)):
        return "the rest are all of one age"
    return ""
