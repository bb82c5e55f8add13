"""Correcting a clock's ages by controls whose true ages are known."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import stdtrit

from epiclock.arrays import Floats
from epiclock.clocks.scoring import NO_INTERVAL, OUT_OF_RANGE, Estimate
from epiclock.clocks.trained import LEVEL, NORMAL_QUANTILE

# How far from 1 the slope of a clock's age on the true age is expected to lie in another lab.
SLOPE_SPREAD = 0.4
LEAST_SLOPE = 0.2
ROUNDS = 5


def calibrate(found: Estimate, controls: Sequence[Estimate], true_ages: Floats) -> Estimate:
    """The estimate with the controls' bias removed, and their scatter as its interval.

    The clock's age is regressed on the true one and the line inverted. Regressing the other way
    would pull every animal toward the controls, and so shrink the effect of an intervention.
    """
    count, read = len(controls), np.array([control.age for control in controls])
    slope, learnt, scatter = _line(true_ages - true_ages.mean(), read - read.mean())
    shift = (found.age - read.mean()) / slope
    sampling = stdtrit(max(count - 1 - learnt, 1), (1 + LEVEL) / 2) ** 2 * scatter * (1 + 1 / count)
    # Doubt about the slope matters only as far as the sample stands clear of the controls.
    clear = max(shift**2 - sampling / slope**2, 0)
    of_slope = (NORMAL_QUANTILE * SLOPE_SPREAD) ** 2 * (1 - learnt) * clear
    worse_read = max(found.doubt**2 - np.mean([control.doubt**2 for control in controls]), 0)
    half = float(np.sqrt(sampling + of_slope + worse_read) / slope)
    age = float(true_ages.mean() + shift)
    return replace(
        found,
        age=age,
        lower=age - half,
        upper=age + half,
        calibration=f"{count} controls, slope {slope:.2f}",
        flags=[flag for flag in found.flags if flag not in (NO_INTERVAL, OUT_OF_RANGE)],
    )


def _line(true: Floats, read: Floats) -> tuple[float, float, float]:
    """From centred ages: the slope, how far the controls set it (0 to 1), the residual variance.

    The slope is drawn toward 1 by degrees. A switch between offset and slope could put controls
    and treated animals on different scales, and so make an effect.
    """
    spread, slope, learnt = true @ true, 1.0, 0.0
    for _ in range(ROUNDS):
        scatter = ((read - slope * true) ** 2).sum() / max(len(true) - 1 - learnt, 1)
        doubt = scatter / SLOPE_SPREAD**2 + 1e-12
        slope = max((true @ read + doubt) / (spread + doubt), LEAST_SLOPE)
        learnt = spread / (spread + doubt)
    return float(slope), float(learnt), float(scatter)
