"""Small pieces of least squares that the tests of interventions and of SNPs share."""

import numpy as np

from epiclock.arrays import Floats

ROUNDING = 1e-9


def residuals(values: Floats, design: Floats) -> Floats:
    left: Floats = values - design @ np.linalg.lstsq(design, values)[0]
    return left


def is_spanned(values: Floats, design: Floats) -> bool:
    return bool(np.linalg.norm(residuals(values, design)) <= ROUNDING * np.linalg.norm(values))


def independent_columns(design: Floats) -> list[int]:
    """The columns that add something to those before them."""
    kept: list[int] = []
    for column in range(design.shape[1]):
        if not is_spanned(design[:, column], design[:, kept]):
            kept.append(column)
    return kept
