"""Correcting a clock's ages by controls whose true ages are known."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import stdtrit

from epiclock.arrays import Floats
from epiclock.clocks.scoring import NO_INTERVAL, OUT_OF_RANGE, Estimate
from epiclock.clocks.trained import LEVEL

LEAST_CONTROLS = 3
LEAST_FOR_SLOPE = 6
# Dividing by a slope that is fewer standard errors above zero would mostly add noise.
LEAST_SLOPE_EVIDENCE = 4


def calibrate(found: Estimate, controls: Sequence[Estimate], true_ages: Floats) -> Estimate:
    """The estimate with the controls' bias removed, and their scatter as its interval.

    The clock's age is regressed on the true one and the line inverted. Regressing the other way
    would pull every animal toward the controls, and so shrink the effect of an intervention.
    """
    count = len(controls)
    if found.refusal:
        return found
    if count < LEAST_CONTROLS:
        reason = f"not calibrated: {count} other controls of this tissue, {LEAST_CONTROLS} needed"
        return replace(found, flags=[*found.flags, reason])
    read = np.array([control.age for control in controls])
    centred, read_centred = true_ages - true_ages.mean(), read - read.mean()
    fitted = _slope(centred, read_centred)
    slope, freedom = (1.0, count - 1) if fitted is None else (fitted, count - 2)
    shift = (found.age - read.mean()) / slope
    leverage = 1 / count + (0 if fitted is None else shift**2 / (centred @ centred))
    variance = ((read_centred - slope * centred) ** 2).sum() / freedom * (1 + leverage)
    worse_read = max(found.doubt**2 - np.mean([control.doubt**2 for control in controls]), 0)
    half = float(np.sqrt(stdtrit(freedom, (1 + LEVEL) / 2) ** 2 * variance + worse_read) / slope)
    age = float(true_ages.mean() + shift)
    return replace(
        found,
        age=age,
        lower=age - half,
        upper=age + half,
        calibration=f"{'offset' if fitted is None else 'offset and slope'} from {count} controls",
        flags=[flag for flag in found.flags if flag not in (NO_INTERVAL, OUT_OF_RANGE)],
    )


def _slope(true: Floats, read: Floats) -> float | None:
    """The slope of centred `read` on `true` ages, if the controls establish one."""
    spread = true @ true
    if len(true) < LEAST_FOR_SLOPE or not np.ptp(true):
        return None
    slope = true @ read / spread
    error = np.sqrt(((read - slope * true) ** 2).sum() / (len(true) - 2) / spread)
    return float(slope) if slope > LEAST_SLOPE_EVIDENCE * error else None
