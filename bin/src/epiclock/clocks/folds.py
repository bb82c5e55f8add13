"""Cross-validation folds that keep each donor's samples together."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from epiclock.arrays import Floats, Ints

# Fewer give no usable error curve, and cv.glmnet refuses them too.
FEWEST_FOLDS = 3


def make_folds(donors: ArrayLike, count: int, seed: int, ages: Floats | None = None) -> Ints:
    """Each sample's fold, from 0: `count` folds of about equal size, or one a donor if fewer.

    The folds depend on the donors' names and the seed, not on the order of samples. Only if
    `ages` are given do they depend on ages: every fold then spans the range of ages.
    """
    _, donor_of, sizes = np.unique(np.asarray(donors), return_inverse=True, return_counts=True)
    order = np.random.default_rng(seed).permutation(len(sizes))
    rank = -sizes if ages is None else np.bincount(donor_of, ages) / sizes
    order = order[np.argsort(rank[order], kind="stable")]

    filled = np.zeros(min(count, len(sizes)), dtype=np.int64)
    fold_of = np.empty(len(sizes), dtype=np.int64)
    for start in range(0, len(order), len(filled)):
        # Each run of neighbours in the order is dealt out, its largest to the emptiest fold.
        run = order[start : start + len(filled)]
        run = run[np.argsort(-sizes[run], kind="stable")]
        folds = _emptiest(filled, sizes[run], spread=ages is not None, seed=(seed, start))
        fold_of[run] = folds
        np.add.at(filled, folds, sizes[run])
    return fold_of[donor_of]


def _emptiest(filled: Ints, sizes: Ints, spread: bool, seed: tuple[int, int]) -> Ints:
    """A fold for each donor of a run. With `spread`, no two get the same one."""
    ties = np.random.default_rng(seed).permutation(len(filled))
    if spread:
        return np.lexsort((ties, filled))[: len(sizes)]
    filled = filled.copy()
    folds = np.empty(len(sizes), dtype=np.int64)
    for donor, size in enumerate(sizes):
        folds[donor] = np.lexsort((ties, filled))[0]
        filled[folds[donor]] += size
    return folds


def splits(folds: Ints) -> Iterator[tuple[Ints, Ints]]:
    """The training rows and the held-out rows of each fold."""
    for fold in np.unique(folds):
        yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
