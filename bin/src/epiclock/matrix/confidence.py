"""Which measurements are precise enough: those with a narrow Jeffreys interval."""

import math
from functools import cache

import numpy as np
from scipy.special import betaincinv

from epiclock.arrays import Bools, Floats, Ints


def jeffreys_width(methylated: Ints, total: Ints) -> Floats:
    """The width of the equal-tailed 95% interval under a Beta(1/2, 1/2) prior."""
    shape = methylated + 0.5, total - methylated + 0.5
    return np.asarray(betaincinv(*shape, 0.975) - betaincinv(*shape, 0.025))


def is_confident(methylated: Ints, total: Ints, max_width: float) -> Bools:
    rarer = np.minimum(methylated, total - methylated)
    return np.asarray(rarer < _first_too_wide(max_width).take(total, mode="clip"))


@cache
def _first_too_wide(max_width: float) -> Ints:
    """For each depth, how many reads of the rarer kind make the interval too wide.

    An interval widens towards one half, and never exceeds 1.96 / sqrt(depth), so the table ends.
    """
    total = np.arange(math.ceil((1.96 / max_width) ** 2) + 1)
    low, high = np.zeros_like(total), total // 2 + 1
    while np.any(open_ := low < high):
        middle = np.minimum((low + high) // 2, total)
        narrow = jeffreys_width(middle, total) < max_width
        low = np.where(open_ & narrow, middle + 1, low)
        high = np.where(open_ & ~narrow, middle, high)
    low[0], low[-1] = 0, np.iinfo(np.uint32).max
    return low.astype(np.uint32)
