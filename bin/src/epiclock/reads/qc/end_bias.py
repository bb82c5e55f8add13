"""Methylation that depends on the position in the read, which no genome explains."""

from dataclasses import dataclass

import numpy as np

from epiclock.arrays import Ints

END_POSITIONS = 10
FEWEST_CALLS = 50
FEWEST_MIDDLE_POSITIONS = 10
STANDARD_ERRORS = 5
MAD_TO_SD = 1.4826


@dataclass(frozen=True)
class EndBias:
    """The largest difference from the read's middle that is not noise, and where (1-based)."""

    difference: float
    position: int | None


def end_bias(methylated: Ints, total: Ints, skipped: int = 0) -> EndBias | None:
    """Compare each end position, but the first `skipped`, with the middle. None if calls are few.

    RRBS reads each CpG at one position only, so positions differ by more than sampling noise. The
    spread over the middle of the read measures by how much.
    """
    position = np.flatnonzero(total >= FEWEST_CALLS)
    at_end = (position < END_POSITIONS) | (position >= len(total) - END_POSITIONS)
    if np.count_nonzero(~at_end) < FEWEST_MIDDLE_POSITIONS:
        return None
    calls = total[position]
    level = methylated[position] / calls
    middle = np.median(level[~at_end])
    spread = MAD_TO_SD * np.median(np.abs(level[~at_end] - middle))
    thinning = np.maximum(np.median(calls[~at_end]) / calls, 1)
    noise = np.sqrt(spread**2 * thinning + 0.25 / calls)
    difference = np.abs(level - middle)
    clear = at_end & (position >= skipped) & (difference > STANDARD_ERRORS * noise)
    if not clear.any():
        return EndBias(0.0, None)
    worst = np.argmax(difference * clear)
    return EndBias(float(difference[worst]), int(position[worst]) + 1)
